// Cache hints for packs, as in `in<Ldcs>(x)`. The intrinsics take no structs.
template <int Bytes> struct Word {
  typedef char Type;
};
template <> struct Word<2> {
  typedef short Type;
};
template <> struct Word<4> {
  typedef int Type;
};
template <> struct Word<8> {
  typedef int2 Type;
};
template <> struct Word<16> {
  typedef int4 Type;
};

template <> struct Word<32> : Word<16> {};

template <class Hint> struct Hinted {
  enum { acts = true };
  template <class P> __device__ static void load(P &to, const void *from) {
    typedef typename Word<alignof(P)>::Type W;
    W words[sizeof(P) / sizeof(W)];
    for (unsigned k = 0; k < sizeof(P) / sizeof(W); ++k)
      words[k] = Hint::get(static_cast<const W *>(from) + k);
    memcpy(to.lane, words, sizeof(P));
  }
  template <class P> __device__ static void store(void *to, const P &from) {
    typedef typename Word<alignof(P)>::Type W;
    W words[sizeof(P) / sizeof(W)];
    memcpy(words, from.lane, sizeof(P));
    for (unsigned k = 0; k < sizeof(P) / sizeof(W); ++k)
      Hint::put(static_cast<W *>(to) + k, words[k]);
  }
};
