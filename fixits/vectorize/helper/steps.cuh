// `in(x, step(k))` stands for `x[i * k]`. The range must ask for `k == 1`.
template <class S> struct Step {
  S size;
};
template <class S> __device__ Step<S> step(S size) { return {size}; }

template <class T, class S> struct Stepped {
  static constexpr Layout layout = straight;
  T *start;
  S size;
  template <class I> __device__ T *operator()(I i) const {
    return start + i * size;
  }
};
template <class T, class S>
__device__ Stepped<T, S> place_of(T *start, Step<S> by) {
  return {start, by.size};
}
