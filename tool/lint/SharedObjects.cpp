#include "tool/lint/SharedObjects.h"

#include "clang/AST/DeclCXX.h"
#include "clang/Sema/Sema.h"
#include "clang/Sema/SemaConsumer.h"

using namespace clang;

namespace cudatidy {
namespace {

class Trivialiser : public SemaConsumer {
public:
  explicit Trivialiser(ClassNames Names) : Names(std::move(Names)) {}

private:
  void InitializeSema(Sema &Given) override { Semantics = &Given; }

  void HandleTagDeclDefinition(TagDecl *Defined) override {
    auto *Class = dyn_cast<CXXRecordDecl>(Defined);
    if (Names.empty() || !Class || Class->isDependentContext() ||
        Class->isInvalidDecl() ||
        !Names.contains(Class->getQualifiedNameAsString()))
      return;
    change(Semantics->LookupDefaultConstructor(Class));
    change(Semantics->LookupDestructor(Class));
  }

  void HandleTranslationUnit(ASTContext &) override {
    for (CXXMethodDecl *Method : Changed)
      Method->setTrivial(false);
  }

  void change(CXXMethodDecl *Method) {
    if (!Method || Method->isTrivial())
      return;
    Method->setTrivial(true);
    Changed.push_back(Method);
  }

  ClassNames Names;
  Sema *Semantics = nullptr;
  std::vector<CXXMethodDecl *> Changed;
};

} // namespace

void addClassOfVariable(Sema &Semantics, SourceLocation Where,
                        ClassNames &Names) {
  for (const Decl *Each : Semantics.CurContext->noload_decls())
    if (const auto *Variable = dyn_cast<VarDecl>(Each);
        Variable && Variable->getLocation() == Where)
      if (const CXXRecordDecl *Class = Variable->getType()
                                           ->getBaseElementTypeUnsafe()
                                           ->getAsCXXRecordDecl())
        Names.insert(Class->getQualifiedNameAsString());
}

std::unique_ptr<ASTConsumer> treatAsTrivial(ClassNames Names) {
  return std::make_unique<Trivialiser>(std::move(Names));
}

} // namespace cudatidy
