// `some(out(x))` is an array of which the body assigns only some elements. A
// pack is stored whole only if all its lanes were assigned.
template <class T> struct Slot {
  T *element;
  unsigned *assigned, bit;
  template <class V> __device__ T &operator=(V &&value) const {
    if (bit)
      *assigned |= bit;
    *element = static_cast<V &&>(value);
    return *element;
  }
};
template <class T> struct Slots {
  T *lanes;
  unsigned *assigned;
  __device__ Slot<T> operator[](int k) const {
    return {lanes + k, assigned, 1u << k};
  }
};

template <class A> struct Some : A {
  typedef typename A::Element Element;
  template <class P> struct Held {
    P pack;
    unsigned assigned;
  };

  __device__ Some(A array) : A(array) {}
  template <class P, class I> __device__ Held<P> load(I) const { return {}; }
  template <class P, class I>
  __device__ int store(I i, const Held<P> &held) const {
    constexpr int N = sizeof(P) / sizeof(Element);
    if (held.assigned == ~0u >> (32 - N))
      return A::store(i, held.pack);
#pragma unroll
    for (int k = 0; k < N; ++k)
      if (held.assigned >> k & 1)
        this->at(i)[k] = held.pack.lane[k];
    return 0;
  }
  template <class P> __device__ Slots<Element> lanes(Held<P> &held) const {
    return {held.pack.lane, &held.assigned};
  }
  template <class I> __device__ Slot<Element> one(I i) const {
    return {this->at(i), nullptr, 0};
  }
};
template <class A> __device__ Some<A> some(A array) { return array; }
