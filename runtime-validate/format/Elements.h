// How elements are made up and compared. The host and the device share this.

#ifndef CUDA_TIDY_RUNTIME_VALIDATE_FORMAT_ELEMENTS_H
#define CUDA_TIDY_RUNTIME_VALIDATE_FORMAT_ELEMENTS_H

#include <cmath>
#include <cstdint>
#include <cstring>

#ifdef __CUDACC__
#define CUDA_TIDY_ANYWHERE __host__ __device__ inline
#else
#define CUDA_TIDY_ANYWHERE inline
#endif

namespace cudatidy::runtime {

enum class ElementType {
  Int8,
  Int16,
  Int32,
  Int64,
  Half,
  BFloat16,
  Float,
  Double
};

struct ElementLayout {
  unsigned Bytes;
  /// Both 0 for an integer.
  int ExponentBits;
  int FractionBits;
};

CUDA_TIDY_ANYWHERE ElementLayout layoutOf(ElementType Type) {
  switch (Type) {
  case ElementType::Half:
    return {2, 5, 10};
  case ElementType::BFloat16:
    return {2, 8, 7};
  case ElementType::Float:
    return {4, 8, 23};
  case ElementType::Double:
    return {8, 11, 52};
  default:
    return {1U << static_cast<unsigned>(Type), 0, 0};
  }
}

CUDA_TIDY_ANYWHERE bool isFloating(ElementType Type) {
  return layoutOf(Type).ExponentBits > 0;
}

/// Rounds towards zero, and what is too small for a normal number to zero.
CUDA_TIDY_ANYWHERE uint64_t encodeElement(ElementType Type, double Value) {
  ElementLayout Layout = layoutOf(Type);
  if (!isFloating(Type))
    return static_cast<uint64_t>(static_cast<int64_t>(floor(Value)));
  uint64_t Bits = 0;
  memcpy(&Bits, &Value, sizeof Bits);
  int64_t Bias = (1 << (Layout.ExponentBits - 1)) - 1;
  int64_t Exponent = static_cast<int64_t>(Bits >> 52 & 0x7FF) - 1023 + Bias;
  uint64_t Sign = Bits >> 63 << (8 * Layout.Bytes - 1);
  if (Exponent <= 0)
    return Sign;
  if (Exponent > 2 * Bias)
    return Sign | (((2 * Bias + 1) << Layout.FractionBits) - 1);
  return Sign | Exponent << Layout.FractionBits |
         Bits << 12 >> (64 - Layout.FractionBits);
}

/// The place of \p Bits among all values of the type, in order.
CUDA_TIDY_ANYWHERE int64_t elementRank(ElementType Type, uint64_t Bits) {
  unsigned Unused = 64 - 8 * layoutOf(Type).Bytes;
  int64_t Signed = static_cast<int64_t>(Bits << Unused) >> Unused;
  if (Signed >= 0 || !isFloating(Type))
    return Signed;
  return -static_cast<int64_t>(Bits << Unused << 1 >> 1 >> Unused);
}

/// The distance in units in the last place.
CUDA_TIDY_ANYWHERE uint64_t ulpDistance(ElementType Type, uint64_t Left,
                                        uint64_t Right) {
  int64_t A = elementRank(Type, Left);
  int64_t B = elementRank(Type, Right);
  return A < B ? static_cast<uint64_t>(B) - static_cast<uint64_t>(A)
               : static_cast<uint64_t>(A) - static_cast<uint64_t>(B);
}

CUDA_TIDY_ANYWHERE double decodeElement(ElementType Type, uint64_t Bits) {
  int64_t Rank = elementRank(Type, Bits);
  if (!isFloating(Type))
    return static_cast<double>(Rank);
  ElementLayout Layout = layoutOf(Type);
  int64_t Magnitude = Rank < 0 ? -Rank : Rank;
  int64_t One = int64_t{1} << Layout.FractionBits;
  int Bias = (1 << (Layout.ExponentBits - 1)) - 1;
  int Exponent = static_cast<int>(Magnitude / One);
  int64_t Fraction = Magnitude % One;
  double Value = Fraction == 0 ? INFINITY : NAN;
  if (Exponent <= 2 * Bias)
    Value = ldexp(static_cast<double>(Exponent > 0 ? One + Fraction : Fraction),
                  (Exponent > 0 ? Exponent : 1) - Bias - Layout.FractionBits);
  return Rank < 0 ? -Value : Value;
}

/// Element \p Index of the stream \p Seed: uniform from \p Low to \p High, or
/// with \p Whole over the whole numbers among them. The mix is SplitMix64's.
CUDA_TIDY_ANYWHERE uint64_t madeUpElement(ElementType Type, uint64_t Seed,
                                          uint64_t Index, double Low,
                                          double High, bool Whole) {
  uint64_t Mix = ((Seed << 40) + Index + 1) * 0x9E3779B97F4A7C15;
  Mix = (Mix ^ Mix >> 30) * 0xBF58476D1CE4E5B9;
  Mix = (Mix ^ Mix >> 27) * 0x94D049BB133111EB;
  double Share = static_cast<double>((Mix ^ Mix >> 31) >> 11) * 0x1p-53;
  if (Whole && ceil(Low) <= High)
    return encodeElement(
        Type, ceil(Low) + floor(Share * (floor(High) - ceil(Low) + 1)));
  return encodeElement(Type, Low + Share * (High - Low));
}

/// What the device reports of two arrays. The members are targets of atomics.
struct Mismatch {
  unsigned long long Count = 0;
  unsigned long long First = ~0ULL;
  unsigned long long MostUlps = 0;
  /// The bits of a double. It is not negative, so they order as integers.
  unsigned long long LargestError = 0;
  /// Likewise, the bits of the largest finite magnitude expected anywhere.
  unsigned long long LargestValue = 0;
};

} // namespace cudatidy::runtime

#endif
