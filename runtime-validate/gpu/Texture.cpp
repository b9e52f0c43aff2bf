#include "runtime-validate/gpu/Texture.h"

namespace cudatidy::runtime {
namespace {

/// CUDA_RESOURCE_DESC, for linear and for pitched memory.
struct ResourceDescription {
  enum : uint32_t { Linear = 2, Pitched = 3 } Kind;
  DeviceAddress Start;
  uint32_t Format;
  uint32_t Channels;
  /// The bytes of linear memory; or else the width, the height and the pitch.
  uint64_t Sizes[3];
  uint32_t Reserved[24];
};

/// CUDA_TEXTURE_DESC.
struct SamplingDescription {
  static constexpr uint32_t Clamp = 1;

  uint32_t AddressModes[3] = {Clamp, Clamp, Clamp};
  uint32_t Interpolates = 0;
  uint32_t ReadsIntegers = 0;
  uint32_t Reserved[21] = {};
};

/// A CUarray_format.
uint32_t formatOf(ElementType Type) {
  return isFloating(Type) ? 8 * layoutOf(Type).Bytes
                          : static_cast<uint32_t>(Type) + 1;
}

} // namespace

std::shared_ptr<const uint64_t> createTexture(Device &Gpu, const Span &Texels,
                                              const TextureShape &Shape) {
  ResourceDescription Memory{ResourceDescription::Linear,
                             Texels.Start,
                             formatOf(Texels.Type),
                             Shape.Channels,
                             {Texels.bytes()}};
  SamplingDescription Sampling;
  Sampling.ReadsIntegers = !isFloating(Texels.Type);
  if (Shape.Side > 0) {
    Memory.Kind = ResourceDescription::Pitched;
    Memory.Sizes[0] = Memory.Sizes[1] = Shape.Side;
    Memory.Sizes[2] = Texels.bytes() / Shape.Side;
    Sampling.Interpolates = isFloating(Texels.Type);
  }
  uint64_t Object = 0;
  Gpu.check(Gpu.api().CreateTexture(&Object, &Memory, &Sampling, nullptr));
  return {new uint64_t(Object), [&Gpu](const uint64_t *Owned) {
            Gpu.api().DestroyTexture(*Owned);
            delete Owned;
          }};
}

} // namespace cudatidy::runtime
