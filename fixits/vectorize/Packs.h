// The pieces of text that every rewritten kernel has: the types of its packs,
// the test that allows them, and their loads and stores.

#ifndef CUDA_TIDY_FIXITS_VECTORIZE_PACKS_H
#define CUDA_TIDY_FIXITS_VECTORIZE_PACKS_H

#include "fixits/edit/CodeWriter.h"
#include "fixits/vectorize/Plan.h"

namespace cudatidy {

using Strings = llvm::SmallVector<std::string, 4>;

/// \p Sum as the operand of a cast or a subscript.
std::string grouped(llvm::StringRef Sum);
/// Either side may be empty.
std::string plus(llvm::StringRef Left, llvm::StringRef Right);

/// A stream and the names that the new code knows it by.
struct NamedStream : StreamPlan {
  /// Points to the element of index 0.
  std::string Row;
  /// The lambda's parameter.
  std::string Element;
  std::string Pack;
  std::string PackType;

  /// \p Name, with `const` if the new code only reads through it.
  std::string qualified(llvm::StringRef Name) const {
    return (Mutable ? "" : "const ") + Name.str();
  }
};

class PackWriter {
public:
  /// The lambda's parameters end in \p Suffix. The sweep's first element has
  /// the index \p Origin, which is empty for 0.
  PackWriter(const Plan &Rewrite, FreshNames &Names, CodeWriter &Out,
             llvm::StringRef Suffix, llvm::StringRef Origin);

  auto packed() const {
    return llvm::make_filter_range(
        Streams, [](const NamedStream &Array) { return Array.Packed; });
  }
  /// An expression for the number of lanes.
  const std::string &width() const { return Width; }
  /// The array in a pack; empty if packs are `float4` and its kin.
  const std::string &lanes() const { return Member; }
  /// Points to the sweep's first element of \p Array.
  std::string start(const NamedStream &Array) const;

  /// Declares the types of the packs and the starts of the rows.
  void declare();
  /// Declares the flag that packs may be used, and returns its name. It holds
  /// if \p Tests do, and \p Count elements of each stream are aligned and
  /// apart.
  std::string declareTest(Strings Tests, llvm::StringRef Count);

  /// Declares the pack that lies \p Number packs, if given, past \p Pointer.
  void load(const NamedStream &Array, llvm::StringRef Pointer,
            llvm::StringRef Number);
  void store(const NamedStream &Array, llvm::StringRef Pointer,
             llvm::StringRef Number);

private:
  void declareTypes();
  std::string alignmentOf(const ElementType &Type) const;
  void addAlignmentTests(Strings &Tests) const;
  void addSeparationTests(Strings &Tests, llvm::StringRef Count);
  std::string declareApart(llvm::StringRef Count);
  bool loadsWords(const NamedStream &Array) const;
  llvm::StringRef hintedType(const NamedStream &Array) const;

  const Plan &Rewrite;
  FreshNames &Names;
  CodeWriter &Out;
  std::string Origin;
  std::vector<NamedStream> Streams;
  std::string Width, Member;
};

} // namespace cudatidy

#endif
