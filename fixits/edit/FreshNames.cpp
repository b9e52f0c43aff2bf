#include "fixits/edit/FreshNames.h"
#include "analysis/syntax/Syntax.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace cudatidy {

FreshNames::FreshNames(const FunctionDecl &Function, SourceText &Source,
                       UnitText &Unit)
    : Unit(Unit), Taken(Source.identifiers(Source.span(Function.getBody()))) {
  for (const ParmVarDecl *Formal : Function.parameters())
    Taken.insert(Formal->getName());
  if (const FunctionTemplateDecl *Template = Function.getPrimaryTemplate())
    for (const NamedDecl *Formal : *Template->getTemplateParameters())
      Taken.insert(Formal->getName());
  // The macros of system headers bring names that the text does not show.
  forEachNode<DeclRefExpr>(Function.getBody(), [&](const DeclRefExpr *Name) {
    Taken.insert(Name->getNameInfo().getAsString());
  });
}

std::string FreshNames::take(ArrayRef<StringRef> Wishes) {
  auto Claim = [&](StringRef Name) {
    return !Unit.isInMacro(Name) && Taken.insert(Name).second;
  };
  for (StringRef Wish : Wishes)
    if (Claim(Wish))
      return Wish.str();
  for (unsigned Number = 2;; ++Number)
    if (std::string Name = (Wishes.front() + Twine(Number)).str(); Claim(Name))
      return Name;
}

} // namespace cudatidy
