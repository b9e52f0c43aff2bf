#include "analysis/idiom/Effects.h"

using namespace clang;

namespace cudatidy {

Effects::Effects(const KernelModel &Kernel, ArrayRef<const Stmt *> Sequence) {
  if (Kernel.Effects.empty())
    return;
  for (const Stmt *Statement : Sequence)
    forEachNode<Stmt>(Statement, [&](const Stmt *Node) {
      for (const Effect &Done : Kernel.Effects) {
        const Stmt *&Place = Places[static_cast<unsigned>(Done.Kind)];
        if (!Place &&
            (Done.Node == Node ? !readsPlaceInGrid(Node)
                               : llvm::is_contained(Done.Calls, Node)))
          Place = Node;
      }
    });
}

std::optional<EffectKind> Effects::first() const {
  for (unsigned Kind = 0; Kind < EffectCount; ++Kind)
    if (Places[Kind])
      return static_cast<EffectKind>(Kind);
  return std::nullopt;
}

bool Effects::onlyOrdersLaunches() const {
  Effects Rest = *this;
  Rest.Places[static_cast<unsigned>(EffectKind::LaunchOrder)] = nullptr;
  return !Rest.first();
}

} // namespace cudatidy
