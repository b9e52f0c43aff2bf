// Loads and stores 16 bytes at a time where that gives the same result, and one
// element at a time elsewhere. Needs C++11.

typedef unsigned long long Count;

template <class T> struct Bare {
  typedef T Type;
};
template <class T> struct Bare<const T> : Bare<T> {};
template <class T> struct Bare<T *> : Bare<T> {};

// Neighbouring elements, aligned so that one instruction can move them.
template <class T, int N, int Bytes, int Size = N * sizeof(T),
          int Most = (Bytes < alignof(T) ? alignof(T) : Bytes)>
struct alignas(Size % Most ? Size & -Size : Most) Pack {
  T lane[N];
};

// How a pack is loaded or stored.
struct Plain {
  enum { acts = true };
  template <class P> __device__ static void load(P &to, const void *from) {
    if (sizeof(to.lane[0]) == 1 && alignof(P) >= 4) { // Words unpack faster.
      typedef Pack<unsigned, (sizeof(P) + 3) / 4, alignof(P)> Words;
      const Words words = *static_cast<const Words *>(from);
      memcpy(to.lane, words.lane, sizeof(P));
    } else {
      to = *static_cast<const P *>(from);
    }
  }
  template <class P> __device__ static void store(void *to, const P &from) {
    *static_cast<P *>(to) = from;
  }
};
struct Never {
  enum { acts = false };
  template <class P> __device__ static void load(P &, const void *) {}
  template <class P> __device__ static void store(const void *, const P &) {}
};

// Where element `i` lies: at `start[i]`, at `start[offset + i]` with a sum that
// may wrap around, or in rows of whole packs that a function finds.
enum Layout { straight, wrapping, in_rows };
template <class T> struct Line {
  static constexpr Layout layout = straight;
  T *start;
  template <class I> __device__ T *operator()(I i) const { return start + i; }
};
template <class T, class Offset> struct Ring {
  static constexpr Layout layout = wrapping;
  T *start;
  Offset offset;
  template <class I> __device__ T *operator()(I i) const {
    return start + decltype(offset + i)(Count(offset) + Count(i));
  }
};
template <class Find> struct Rows {
  static constexpr Layout layout = in_rows;
  Find find;
  template <class I>
  __device__ auto operator()(I i) const -> decltype(find(i)) {
    return find(i);
  }
};
template <class T> __device__ Line<T> place_of(T *start) { return {start}; }
template <class T, class Offset>
__device__ Ring<T, Offset> place_of(T *start, Offset offset) {
  return {start, offset};
}
template <class Find, class = decltype(&Find::operator())>
__device__ Rows<Find> place_of(Find find) {
  return {find};
}

// The bytes of an array that some elements take.
struct Extent {
  size_t begin, end, element;
  bool written;
};

__device__ inline bool every() { return true; }
template <class... More> __device__ bool every(bool first, More... more) {
  return first && every(more...);
}

// Whether no written extent meets another, unless they `may_be_one`.
__device__ inline bool separate(bool) { return true; }
template <class... More>
__device__ bool separate(bool may_be_one, Extent a, More... b) {
  return every((!(a.written || b.written) || a.end <= b.begin ||
                b.end <= a.begin ||
                (may_be_one && a.begin == b.begin &&
                 a.element == b.element))...) &&
         separate(may_be_one, b...);
}

template <class Place, class Load, class Store> struct Array {
  Place at;
  size_t lowest, highest;
  typedef typename Bare<decltype(at(0))>::Type Element;
  // What holds the elements of a pack `P` while the body works on them.
  template <class P> using Held = P;

  // Allows packs only if they stay clear of `count` elements at `other[skip]`.
  template <class T>
  __device__ Array apart(const T *other, Count count, Count skip = 0) const {
    const size_t begin = size_t(other) + skip * sizeof(T);
    const size_t end = begin + count * sizeof(T);
    const bool below = begin <= end && end <= size_t(at(0));
    return {at, below && end > lowest ? end : lowest,
            !below && begin < highest ? begin : highest};
  }
  template <class I> __device__ Extent extent(I first, I last) const {
    return {size_t(at(first)),
            size_t(at(Place::layout == in_rows ? first : last) + 1),
            sizeof(Element), Store::acts};
  }
  template <class P, class I>
  __device__ bool suits(I first, I last, unsigned head = 0) const {
    const Extent all = extent(first, last);
    return (all.begin + head * sizeof(Element)) % alignof(P) == 0 &&
           lowest <= all.begin && all.end <= highest &&
           (Place::layout != wrapping ||
            all.end - all.begin == (Count(last) - first + 1) * all.element);
  }
  template <class P, class I> __device__ P load(I i) const {
    P pack;
    Load::load(pack, at(i));
    return pack;
  }
  template <class P, class I> __device__ int store(I i, const P &pack) const {
    Store::store(at(i), pack);
    return 0;
  }
  // What the body gets: for the lanes of a pack, and for an element in none.
  template <class P> __device__ Element *lanes(P &pack) const {
    return pack.lane;
  }
  template <class I> __device__ auto one(I i) const -> decltype(*at(i)) {
    return *at(i);
  }
};

// Takes `N` elements of each array at once.
template <int N, int Bytes, class... Arrays> struct Packs {
  template <class A> using Of = Pack<typename A::Element, N, Bytes>;
  template <class A> using Held = typename A::template Held<Of<A>>;

  // The elements from `first` to `last` are apart, and aligned after `head`.
  template <class I>
  __device__ static bool suit(I first, I last, unsigned head, bool may_be_one,
                              const Arrays &...arrays) {
    return every(arrays.template suits<Of<Arrays>>(first, last, head)...) &&
           separate(may_be_one, arrays.extent(first, last)...);
  }
  __device__ static Extent of_pack(Extent one) {
    return {one.begin, one.begin + N * one.element, 0, one.written};
  }
  // Rows can be told apart only pack by pack: these begin at `i`.
  template <class I>
  __device__ static bool are_distinct(I i, const Arrays &...arrays) {
    return every(decltype(arrays.at)::layout != in_rows...) ||
           separate(false, of_pack(arrays.extent(i, i))...);
  }
  // Loads the packs that begin at `i`, hands them to `work`, and stores them.
  template <class I, class Work>
  __device__ __forceinline__ static void visit(I i, Work work,
                                               const Arrays &...arrays) {
    update(i, work, arrays..., arrays.template load<Of<Arrays>>(i)...);
  }
  template <class I, class Work>
  __device__ __forceinline__ static void
  update(I i, Work &work, const Arrays &...arrays, Held<Arrays> &&...packs) {
    work(arrays.lanes(packs)...);
    const int stored[] = {arrays.store(i, packs)...};
    (void)stored;
  }
};

// The arrays that a body reads, writes in full, or does both to: `in(x)` stands
// for `x[i]`, `in(x, offset)` for `x[offset + i]` and `in(f)` for `*f(i)`.
template <class Load = Plain, class... Where>
__device__ auto in(Where... where)
    -> Array<decltype(place_of(where...)), Load, Never> {
  return {place_of(where...), 0, ~size_t(0)};
}
template <class Store = Plain, class... Where>
__device__ auto out(Where... where)
    -> Array<decltype(place_of(where...)), Never, Store> {
  return {place_of(where...), 0, ~size_t(0)};
}
template <class Load = Plain, class Store = Plain, class... Where>
__device__ auto inout(Where... where)
    -> Array<decltype(place_of(where...)), Load, Store> {
  return {place_of(where...), 0, ~size_t(0)};
}
