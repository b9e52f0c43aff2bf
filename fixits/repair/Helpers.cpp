#include "fixits/repair/Helpers.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/FormatVariadic.h"
#include <cstring>

using namespace clang;

namespace cudatidy {

/// The guard lets a header and the file that includes it both be repaired.
constexpr const char *Definitions = R"(#ifndef {0}
#define {0}
// Reads at most `count` elements of a vector and leaves the rest 0. A whole,
// aligned vector takes one load.
template <typename Element, typename Vector>
__device__ inline Vector {1}(const Vector *from,
    long long count = sizeof(Vector)) {{
  constexpr int lanes = sizeof(Vector) / sizeof(Element);
  if (count >= lanes && reinterpret_cast<size_t>(from) % alignof(Vector) == 0)
    return *from;
  Element parts[lanes] = {{};
#pragma unroll
  for (int i = 0; i < lanes; ++i)
    if (i < count)
      parts[i] = reinterpret_cast<const Element *>(from)[i];
  Vector value;
  memcpy(static_cast<void *>(&value), parts, sizeof(value));
  return value;
}

// Writes at most `count` elements of a vector, in the same way.
template <typename Element, typename Vector>
__device__ inline void {2}(Vector *to, Vector value,
    long long count = sizeof(Vector)) {{
  constexpr int lanes = sizeof(Vector) / sizeof(Element);
  if (count >= lanes && reinterpret_cast<size_t>(to) % alignof(Vector) == 0) {{
    *to = value;
    return;
  }
  Element parts[lanes];
  memcpy(static_cast<void *>(parts), &value, sizeof(value));
#pragma unroll
  for (int i = 0; i < lanes; ++i)
    if (i < count)
      reinterpret_cast<Element *>(to)[i] = parts[i];
}
#endif

)";

/// Where the declaration at file scope that holds \p Kernel begins.
static SourceLocation outermostStart(const FunctionDecl &Kernel) {
  const FunctionDecl *Written = Kernel.getTemplateInstantiationPattern();
  if (!Written)
    Written = &Kernel;
  const Decl *Outer = Written;
  if (const FunctionTemplateDecl *Template =
          Written->getDescribedFunctionTemplate())
    Outer = Template;
  while (!Outer->getLexicalDeclContext()->isTranslationUnit())
    Outer = cast<Decl>(Outer->getLexicalDeclContext());
  return Kernel.getASTContext().getSourceManager().getExpansionLoc(
      Outer->getBeginLoc());
}

/// The directives that opened the conditional branches still open at the end of
/// \p Text.
static SmallVector<const char *, 4> openBranches(StringRef Text) {
  SmallVector<const char *, 4> Open;
  for (StringRef Line : llvm::split(Text, '\n')) {
    Line = Line.ltrim();
    if (!Line.consume_front("#"))
      continue;
    Line = Line.ltrim();
    if (!Open.empty() && (Line.starts_with("el") || Line.starts_with("endif")))
      Open.pop_back();
    if (Line.starts_with("if") || Line.starts_with("el"))
      Open.push_back(Line.begin());
  }
  return Open;
}

/// The length of \p Before without the comment that ends it.
static size_t aboveComment(StringRef Before) {
  while (true) {
    const size_t LineStart = Before.rfind('\n') + 1;
    if (!Before.drop_front(LineStart).trim().empty() || LineStart == 0)
      return Before.size();
    Before = Before.take_front(LineStart);
    const size_t Previous = Before.drop_back().rfind('\n') + 1;
    const StringRef Line = Before.drop_front(Previous).trim();
    const size_t Opening = Before.rfind("/*");
    if (Line.starts_with("//"))
      Before = Before.take_front(Previous);
    else if (Line.ends_with("*/") && Opening != StringRef::npos &&
             (Opening == 0 || Before[Opening - 1] == '\n') &&
             Before.take_front(Opening).count("/*") ==
                 Before.take_front(Opening).count("*/"))
      Before = Before.take_front(Opening);
    else
      return Before.size();
  }
}

llvm::Expected<VectorHelpers> helpersFor(const FunctionDecl &Kernel,
                                         Analysis &Unit) {
  ASTContext &Context = Unit.context();
  const SourceManager &Sources = Context.getSourceManager();
  auto [File, Offset] = Sources.getDecomposedLoc(outermostStart(Kernel));
  if (File != Sources.getFileID(
                  Sources.getExpansionLoc(Kernel.getBody()->getBeginLoc())))
    return refuse(Kernel.getLocation(),
                  "the kernel's file is included inside a namespace");
  const StringRef Text = Sources.getBufferData(File);

  // Several times as fast as StringRef::contains(), and each repair asks.
  auto Mentions = [&](StringRef Word) {
    return ::memmem(Text.data(), Text.size(), Word.data(), Word.size()) !=
           nullptr;
  };
  std::string Suffix = "vector";
  auto Guard = [&] { return "LOAD_AND_STORE_" + StringRef(Suffix).upper(); };
  auto IsTaken = [&](const std::string &Name) {
    IdentifierInfo &Word = Context.Idents.get(Name);
    return Mentions(Name) || Word.hadMacroDefinition() ||
           !Context.getTranslationUnitDecl()->lookup(&Word).empty();
  };
  while (!Context.Idents.get(Guard()).hadMacroDefinition() &&
         !Mentions(Guard()) &&
         (IsTaken("load_" + Suffix) || IsTaken("store_" + Suffix)))
    Suffix.insert(0, "checked_");
  VectorHelpers Helpers{"load_" + Suffix, "store_" + Suffix};

  const auto Branches = openBranches(Text.take_front(Offset));
  auto IsVisible = [&](size_t Place) {
    const auto Open = openBranches(Text.take_front(Place));
    return Place < Offset && Open.size() <= Branches.size() &&
           ArrayRef(Open) == ArrayRef(Branches).take_front(Open.size());
  };
  const std::string Opening = "#ifndef " + Guard();
  for (size_t Place = Text.find(Opening); Place != StringRef::npos;
       Place = Text.find(Opening, Place + 1))
    if (IsVisible(Place))
      return Helpers;
  const SourceLocation Top = Sources.getLocForStartOfFile(File);
  for (const FunctionDecl *Other : Unit.kernels()) {
    // Most are later ones, which this finds cheaply.
    if (Other->getLocation().isFileID() &&
        Top.getLocWithOffset(static_cast<int>(Offset)) < Other->getLocation())
      continue;
    if (const auto [OtherFile, Place] =
            Sources.getDecomposedLoc(outermostStart(*Other));
        OtherFile == File && Place < Offset && IsVisible(Place))
      Offset = Place;
  }

  // Tools merge equal replacements, but repeat equal insertions.
  const size_t Start = aboveComment(Text.take_front(Offset));
  const SourceLocation Begin = Sources.getComposedLoc(File, Start);
  const bool StartsLine = Start == 0 || Text[Start - 1] == '\n';
  Helpers.Definition = {
      {Begin, Begin.getLocWithOffset(1),
       (StartsLine ? "" : "\n") +
           llvm::formatv(Definitions, Guard(), Helpers.Load, Helpers.Store)
               .str() +
           Text[Start]}};
  return Helpers;
}

} // namespace cudatidy
