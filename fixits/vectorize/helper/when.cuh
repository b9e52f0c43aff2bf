// `when(given, in(x))` is an array that the body accesses only if `given`, and
// that need not exist otherwise. The body gets a pointer to its element.
template <class T> struct Pointers {
  T *lanes;
  __device__ T *operator[](int k) const { return lanes + k; }
};

template <class A> struct When : A {
  typedef typename A::Element Element;
  bool given;

  __device__ When(bool is_given, A array) : A(array), given(is_given) {}
  template <class I> __device__ Extent extent(I first, I last) const {
    return given ? A::extent(first, last) : Extent{0, 0, 0, false};
  }
  template <class P, class I>
  __device__ bool suits(I first, I last, unsigned head) const {
    return !given || A::template suits<P>(first, last, head);
  }
  template <class P, class I> __device__ P load(I i) const {
    P pack = {};
    if (given)
      pack = A::template load<P>(i);
    return pack;
  }
  template <class P, class I> __device__ int store(I i, const P &pack) const {
    return given ? A::store(i, pack) : 0;
  }
  template <class P> __device__ Pointers<Element> lanes(P &pack) const {
    return {pack.lane};
  }
  template <class I> __device__ auto one(I i) const -> decltype(this->at(i)) {
    return given ? this->at(i) : nullptr;
  }
};
template <class A> __device__ When<A> when(bool given, A array) {
  return {given, array};
}
