#include "analysis/idiom/FmaContraction.h"

#include "analysis/idiom/FloatOperation.h"
#include "clang/AST/ASTContext.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;

namespace cudatidy {
namespace {

/// A set of the loops around a step, by depth, and of ElementAxis.
using Axes = uint32_t;
/// The loop that a rewrite puts around the work of one element per thread.
constexpr Axes ElementAxis = 1U << 31;

constexpr int64_t MostLanes = 32;

/// The \p Depth outermost loops, and ElementAxis.
Axes axesWithin(size_t Depth) {
  return llvm::maskTrailingOnes<Axes>(std::min<size_t>(Depth, 31)) |
         ElementAxis;
}

bool isSubset(ArrayRef<Term> Part, ArrayRef<Term> Whole) {
  return llvm::all_of(
      Part, [&](Term Holds) { return llvm::is_contained(Whole, Holds); });
}

/// What is known of the value of a step.
struct FloatValue {
  /// The products that it may be.
  llvm::SmallSetVector<StepId, 2> Products;
  /// It may be something else, or has been in memory.
  bool IsMerged = false;
  /// Along which axes it is sure to change, and along which it may.
  Axes Changes = 0, MayChange = 0;
  /// Up to two of the loads that it is made from.
  llvm::SmallSetVector<size_t, 2> Loads;
  /// Up to two of the regions that those are in.
  llvm::SmallSetVector<Term, 2> Regions;
  /// It is made from an integer that is a constant in each lane or iteration.
  bool HasLaneNumber = false;
  bool MayBeOne = false;
  /// It has been through the code that moves.
  bool IsMoved = false;

  void addSources(const FloatValue &Other, Axes Shared = ~0U) {
    Changes |= Other.Changes & Shared;
    MayChange |= Other.MayChange & Shared;
    for (size_t Load : Other.Loads)
      if (Loads.size() < 2)
        Loads.insert(Load);
    for (Term Region : Other.Regions)
      if (Regions.size() < 2)
        Regions.insert(Region);
    HasLaneNumber |= Other.HasLaneNumber;
  }

  void mayBe(const FloatValue &Other) {
    Products.insert_range(Other.Products);
    IsMerged |= Other.IsMerged;
    MayBeOne |= Other.MayBeOne;
    IsMoved |= Other.IsMoved;
  }

  /// Grows whenever anything is learnt.
  size_t weight() const {
    return Products.size() + Loads.size() + llvm::popcount(Changes) +
           llvm::popcount(MayChange) + IsMerged + MayBeOne + IsMoved +
           Regions.size() + HasLaneNumber;
  }
};

class ProductFlow {
public:
  explicit ProductFlow(const MovedCode &Code)
      : Code(Code), Flow(*Code.Kernel.Flow),
        Context(Code.Kernel.Function->getASTContext()),
        Known(Flow.steps().size()), Operations(Known.size()),
        Inputs(Known.size()), Numbers(Known.size()) {
    for (const Step &Taken : Flow.steps())
      describe(Taken);
    for (bool Grew = true; Grew;) {
      Grew = false;
      for (StepId Id = 0; Id < Known.size(); ++Id) {
        const size_t Before = Known[Id].weight();
        propagate(Id);
        Grew |= Known[Id].weight() != Before;
      }
    }
    for (StepId Id = 0; Id < Known.size(); ++Id)
      noteUses(Id);
  }

  std::optional<UnsettledProduct> findUnsettled() const {
    for (StepId Sum = 0; Sum < Known.size(); ++Sum) {
      if (roleOf(Sum) != FloatRole::Sum && roleOf(Sum) != FloatRole::Unknown)
        continue;
      if (roleOf(Sum) == FloatRole::Unknown && Code.Steps[Sum] &&
          mayMixOperands(*Flow[Sum].Node))
        return UnsettledProduct{FusionDoubt::Unknown, Flow[Sum].Node};
      for (unsigned Side : {0U, 1U})
        for (StepId Product : operand(Sum, Side).Products)
          if (std::optional<FusionDoubt> Doubt = doubtOf(Product, Sum, Side))
            return UnsettledProduct{*Doubt, Flow[Sum].Node};
    }
    return std::nullopt;
  }

private:
  FloatRole roleOf(StepId Id) const { return Operations[Id].Role; }
  bool handsOn(StepId Id) const {
    return roleOf(Id) == FloatRole::Passes || roleOf(Id) == FloatRole::Chooses;
  }

  static bool storesToMemory(const Step &Taken) {
    return llvm::any_of(Taken.Targets, [](MemoryRange Place) {
      return localsAt(Place.Address).empty();
    });
  }

  /// Notes how the integer or address \p Value changes.
  void addTerm(const Step &Taken, Term Value, FloatValue &Found) const {
    // Neighbours may have one quotient or remainder, and so share a product.
    auto Moves = [&](Term Along) {
      std::optional<Linear> Form = linearIn(Value, Along);
      return Form && !Form->Slope.is(0);
    };
    const Sweep *Work = Code.Work;
    const bool IsStream =
        Work && llvm::any_of(Work->Streams, [&](const Stream &Array) {
          return Array.Accesses.front()->Address.Value == Value;
        });
    for (auto [Depth, Index] : llvm::enumerate(Taken.Loops)) {
      const Term Counter = Code.Kernel.Loops[Index].Counter;
      const Axes Axis = axesWithin(Depth + 1) & ~axesWithin(Depth);
      if (!dependsOn(Value, Counter))
        continue;
      Found.MayChange |= Axis;
      Found.Changes |= IsStream || Moves(Counter) ? Axis : 0;
    }
    if (Work && Work->Kind == SweepKind::PerThread &&
        Work->Threads.varies(Value)) {
      Found.MayChange |= ElementAxis;
      if (IsStream || Moves(Value.pool().builtin(SymbolKind::ThreadIdx, 0)))
        Found.Changes |= ElementAxis;
    }
  }

  /// Whether the integer \p Value becomes a constant once the code is repeated.
  bool isLaneNumber(Term Value) const {
    if (!mentionsIndex(Value))
      return false;
    const bool IsCounted = llvm::all_of(Value.symbols(), [](Term Symbol) {
      return isKind(Symbol, SymbolKind::Counter);
    });
    return IsCounted || findPart(Value, [](Term Part) {
             return (Part.kind() == TermKind::Mod ||
                     Part.kind() == TermKind::BitAnd) &&
                    mentionsIndex(Part) && Part.highest() < MostLanes;
           });
  }

  void describeLoad(const Step &Read) {
    const StepId Id = Flow.idOf(Read);
    const Term Address = Read.Source.Address;
    // A store in between keeps two loads of one address apart.
    Known[Id].Loads.insert(llvm::hash_combine(Address.id(), Stores.size()));
    if (const Term Region = baseOf(Address))
      Known[Id].Regions.insert(Region);
    if (Code.Steps[Id])
      Known[Id].MayChange = axesWithin(Read.Loops.size());
    for (StepId Store : Stores)
      if (Code.Steps[Store] && Code.Steps[Id] &&
          llvm::any_of(Flow[Store].Targets, [&](MemoryRange Place) {
            return baseOf(Place.Address) == baseOf(Address) &&
                   (Place.Address - Address).constant().value_or(0) == 0;
          })) {
        Inputs[Id].push_back(Store);
        Known[Id].IsMerged = true;
      }
  }

  /// Finds what does not depend on later steps. Two steps get one number if the
  /// compiler may take them for one value.
  void describe(const Step &Taken) {
    const StepId Id = Flow.idOf(Taken);
    FloatValue &Found = Known[Id];
    Found.IsMoved = Code.Steps[Id];
    const std::optional<llvm::APFloat> Constant =
        Taken.Kind == StepKind::Compute ? floatConstant(Taken.Node, Context)
                                        : std::nullopt;
    if (Constant) {
      Constants.insert(Id);
      Found.MayBeOne = Constant->getExactLog2Abs() == 0;
      Numbers[Id] = llvm::hash_value(abs(*Constant));
      return;
    }
    if (Taken.Kind == StepKind::Compute)
      Operations[Id] = readFloatOperation(*Taken.Node, Context);
    FloatOperation &Operation = Operations[Id];
    if (Operation.Operands.empty() || !handsOn(Id))
      Inputs[Id] = Taken.Inputs;
    else
      for (const Step *Part : Flow.operandOf(Taken, Operation.Operands.front()))
        Inputs[Id].push_back(Flow.idOf(*Part));

    const bool IsRead = Taken.Kind == StepKind::Read;
    const Term Value = IsRead ? Taken.Source.Address : Taken.Value;
    if (Value)
      addTerm(Taken, Value, Found);
    Found.HasLaneNumber =
        Code.Steps[Id] && !IsRead && Value && isLaneNumber(Value);
    if (IsRead && localsAt(Value).empty())
      describeLoad(Taken);
    Found.IsMerged |=
        Operation.Role == FloatRole::Chooses ||
        (IsRead &&
         (Inputs[Id].size() > 1 ||
          llvm::any_of(Inputs[Id], [&](StepId Input) { return Input > Id; })));
    if (storesToMemory(Taken))
      Stores.push_back(Id);
    Numbers[Id] = numberOf(Taken, Value);
  }

  size_t numberOf(const Step &Taken, Term Value) const {
    const StepId Id = Flow.idOf(Taken);
    const bool IsRead = Taken.Kind == StepKind::Read;
    const auto *Node = dyn_cast<Expr>(Taken.Node);
    if (Value && (IsRead ? Inputs[Id].size() != 1 || Known[Id].IsMerged
                         : Node && Node->isPRValue()))
      return llvm::hash_combine(Value.id(), IsRead);
    // An address adds nothing to the value that is read there.
    size_t Operands = 0;
    for (StepId Input : Inputs[Id])
      if (IsRead || !isAddress(Input))
        Operands += Numbers[Input];
    if (handsOn(Id))
      return Operands;
    return llvm::hash_combine(Operations[Id].Name, Operands);
  }

  bool isAddress(StepId Id) const {
    const auto *Node = dyn_cast<Expr>(Flow[Id].Node);
    return Flow[Id].Kind != StepKind::Read && Flow[Id].Kind != StepKind::Copy &&
           Node && Node->isGLValue();
  }

  /// One side of a sum or a product. Of a function, all arguments are side 0.
  FloatValue operand(StepId Id, unsigned Side) const {
    FloatValue Found;
    auto Add = [&](StepId Input) {
      Found.mayBe(Known[Input]);
      Found.addSources(Known[Input]);
    };
    const FloatOperation &Operation = Operations[Id];
    if (Operation.Operands.size() == 2 && Operation.Operands[Side])
      for (const Step *Part :
           Flow.operandOf(Flow[Id], Operation.Operands[Side]))
        Add(Flow.idOf(*Part));
    else if (Side == 0)
      llvm::for_each(Inputs[Id], Add);
    return Found;
  }

  void propagate(StepId Id) {
    const Step &Taken = Flow[Id];
    FloatValue &Found = Known[Id];
    // A term says all about an integer, unless it is made from what was loaded.
    const bool IsFollowed = Taken.Value && Taken.Targets.empty() &&
                            !mentionsKind(Taken.Value, SymbolKind::Data) &&
                            !mentionsKind(Taken.Value, SymbolKind::Opaque);
    for (StepId Input : Inputs[Id]) {
      const size_t Shared =
          llvm::mismatch(Taken.Loops, Flow[Input].Loops).first -
          Taken.Loops.begin();
      if (!IsFollowed)
        Found.addSources(Known[Input], axesWithin(Shared));
      if (handsOn(Id))
        Found.mayBe(Known[Input]);
    }
    Found.MayBeOne |= Found.HasLaneNumber && Found.Loads.empty();
    const FloatRole Role = roleOf(Id);
    if (Role == FloatRole::Unknown && !Taken.Value)
      Found.Products.insert(Id);
    if (Role != FloatRole::Product && Role != FloatRole::Scaling)
      return;
    Found.Products.insert(Id);
    // A factor of one is folded away, which lays the other bare.
    for (unsigned Side : {0U, 1U})
      if (const FloatValue Other = operand(Id, 1 - Side);
          operand(Id, Side).MayBeOne && !Other.Products.empty()) {
        Found.mayBe(Other);
        Found.IsMerged = true;
      }
  }

  void noteUses(StepId Id) {
    if (!handsOn(Id))
      for (StepId Input : Inputs[Id])
        for (StepId Product : Known[Input].Products)
          Uses[Numbers[Product]].insert(Numbers[Id]);
    if (storesToMemory(Flow[Id]))
      for (StepId Product : Known[Id].Products)
        Uses[Numbers[Product]].insert(Id);
  }

  /// Whether \p Product stands in front of a loop, or is moved there, both
  /// before and after the rewrite, while \p Sum stays inside.
  bool staysHoisted(StepId Product, StepId Sum) const {
    const Sweep *Work = Code.Work;
    if (!Work || Work->Kind != SweepKind::Strided || !Code.Steps[Sum] ||
        (Work->Length && Work->Length.constant() &&
         Work->Threads.Size.constant()))
      return false;
    const unsigned Index = Work->Iteration - Code.Kernel.Loops.data();
    const size_t Depth =
        llvm::find(Flow[Sum].Loops, Index) - Flow[Sum].Loops.begin();
    const Axes Inner = ~axesWithin(Depth);
    return (Known[Sum].Changes & Inner) &&
           (!Code.Steps[Product] || !(Known[Product].MayChange & Inner));
  }

  /// Whether another lane or iteration may compute \p Product too, as the next
  /// one does with `i * w` for `(i + 1) * w`.
  bool hasTwinNextDoor(StepId Product) const {
    const FloatValue &Own = Known[Product];
    auto SharesFactor = [&](StepId Other) {
      return llvm::any_of(Inputs[Product], [&](StepId Factor) {
        return !Known[Factor].Changes &&
               llvm::any_of(Inputs[Other], [&](StepId Theirs) {
                 return Numbers[Theirs] == Numbers[Factor];
               });
      });
    };
    return Own.Changes &&
           llvm::any_of(Code.Steps.set_bits(), [&](StepId Other) {
             const FloatValue &Theirs = Known[Other];
             return roleOf(Other) == roleOf(Product) && Theirs.Changes &&
                    Numbers[Other] != Numbers[Product] &&
                    Theirs.Regions == Own.Regions &&
                    (Own.Loads.empty() || Theirs.Loads != Own.Loads) &&
                    SharesFactor(Other);
           });
  }

  /// A power of two rounds only a product that is too small or too large to
  /// matter beside a constant of ordinary size.
  bool isAbsorbed(StepId Product, StepId Sum) const {
    constexpr int OrdinaryExponent = 64;
    return roleOf(Product) == FloatRole::Scaling &&
           llvm::any_of(Operations[Sum].Operands, [&](const Expr *Addend) {
             const std::optional<llvm::APFloat> Value =
                 floatConstant(Addend, Context);
             return Value && Value->isNormal() &&
                    std::abs(ilogb(*Value)) < OrdinaryExponent;
           });
  }

  /// A choice between constants or variables takes no branch.
  bool isStraightLine(StepId Product, StepId Sum) const {
    const Conditions &Guard = Flow[Sum].Guard;
    return Product < Sum && Flow[Product].Loops == Flow[Sum].Loops &&
           Flow[Product].Guard == Guard &&
           llvm::all_of(
               llvm::seq(Product, Sum),
               [&](StepId Id) {
                 const Step &Between = Flow[Id];
                 if (Id != Product && Operations[Id].MayBranch)
                   return false;
                 return Between.Guard == Guard ||
                        (handsOn(Id) && Between.Targets.empty() &&
                         Between.Loops == Flow[Sum].Loops &&
                         (Between.Kind != StepKind::Read ||
                          !localsAt(Between.Source.Address).empty()));
               });
  }

  /// The compiler makes `v + (c ? p : 0)` of `c ? v + p : v`, and one sum of
  /// those that end two branches.
  bool mayBeMerged(StepId Sum, const FloatValue &Addend) const {
    const Conditions &Guard = Flow[Sum].Guard;
    const bool IsConditional = llvm::any_of(Guard, [&](Term Holds) {
      return !llvm::is_contained(Code.Guard, Holds) &&
             llvm::none_of(Flow[Sum].Loops, [&](unsigned Index) {
               const Term Continues = Code.Kernel.Loops[Index].Continues;
               return Continues &&
                      llvm::is_contained(conjuncts(Continues), Holds);
             });
    });
    if (!IsConditional)
      return false;
    if (!Addend.Products.empty() ||
        llvm::none_of(Inputs[Sum],
                      [&](StepId Input) { return Constants.contains(Input); }))
      return true;
    return llvm::any_of(Code.Steps.set_bits(), [&](StepId Other) {
      return roleOf(Other) == FloatRole::Sum &&
             !isSubset(Flow[Other].Guard, Guard) &&
             !isSubset(Guard, Flow[Other].Guard);
    });
  }

  /// A stream's element in a value, and how many operations lie between the
  /// two.
  struct Leaf {
    size_t Stream, Distance;
  };
  using Leaves = SmallVector<Leaf, 4>;

  /// False if the value of \p Id is made of more than sums and products of
  /// invariants and of elements that are loaded before any store.
  bool findLeaves(StepId Id, size_t Distance, Leaves &Found) const {
    constexpr size_t MostLeaves = 16;
    const Step &Taken = Flow[Id];
    if (!Code.Steps[Id] || Constants.contains(Id))
      return true;
    if (Taken.Kind == StepKind::Read &&
        localsAt(Taken.Source.Address).empty()) {
      const auto Array =
          llvm::find_if(Code.Work->Streams, [&](const Stream &Each) {
            return Each.Accesses.front()->Address.Value == Taken.Source.Address;
          });
      Found.push_back(
          {static_cast<size_t>(Array - Code.Work->Streams.begin()), Distance});
      return Array != Code.Work->Streams.end() && !Array->Wraps &&
             Found.size() <= MostLeaves &&
             Array->Accesses.front()->Type->isRealFloatingType() &&
             isSubset(Array->Accesses.front()->Guard, Code.Guard) &&
             llvm::none_of(Stores, [&](StepId Store) {
               return Code.Steps[Store] && Store < Id;
             });
    }
    const auto *Cast = dyn_cast<CastExpr>(Taken.Node);
    const bool Computes =
        Taken.Kind == StepKind::Compute && isa<BinaryOperator>(Taken.Node) &&
        (roleOf(Id) == FloatRole::Sum ||
         (roleOf(Id) == FloatRole::Product && Operations[Id].Name == "*"));
    const bool Copies =
        roleOf(Id) == FloatRole::Passes && !Known[Id].IsMerged &&
        (Taken.Kind != StepKind::Compute || isa<ParenExpr>(Taken.Node) ||
         (Cast && Cast->getCastKind() == CK_LValueToRValue));
    return (Known[Id].Loads.empty() && !Known[Id].MayChange) ||
           ((Computes || Copies) && Distance < MostLeaves &&
            llvm::all_of(
                Inputs[Id],
                [&](StepId Input) {
                  return isAddress(Input) ||
                         findLeaves(Input, Distance + Computes, Found);
                }));
  }

  /// Which of two products nvcc fuses follows from the order of their loads,
  /// and from the number of operations since. A rewrite keeps that order but
  /// not the distances, so the \p Right one must be the later by both.
  bool keepsChoice(StepId Left, StepId Right) const {
    Leaves Early, Late;
    auto IsOutdone = [&](Leaf One) {
      return llvm::all_of(
                 Late, [&](Leaf Other) { return Other.Stream > One.Stream; }) &&
             llvm::any_of(Late, [&](Leaf Other) {
               return Other.Distance >= One.Distance;
             });
    };
    // Their operands are loaded in no fixed order.
    auto IsUnordered = [&](StepId Id) {
      const auto *Call = dyn_cast<CallExpr>(Flow[Id].Node);
      return isa<CompoundAssignOperator>(Flow[Id].Node) ||
             (Call && Call->getNumArgs() > 1);
    };
    return Code.Work && Code.Work->Threads.Scope != TeamScope::Thread &&
           !Code.Work->Unrolled &&
           llvm::none_of(Code.Steps.set_bits(), IsUnordered) &&
           findLeaves(Left, 0, Early) && findLeaves(Right, 0, Late) &&
           !Early.empty() && llvm::all_of(Early, IsOutdone);
  }

  /// With fast math ptxas makes a product of a quotient. By then nvcc has fused
  /// any real product with the sum.
  bool yieldsTo(StepId Quotient, StepId Product) const {
    auto IsBuiltIn = [&](StepId Id, StringRef Name) {
      return roleOf(Id) == FloatRole::Product && Operations[Id].Name == Name &&
             isa<BinaryOperator>(Flow[Id].Node);
    };
    return IsBuiltIn(Quotient, "/") && IsBuiltIn(Product, "*") &&
           !floatConstant(Operations[Quotient].Operands.back(), Context) &&
           !operand(Product, 0).MayBeOne && !operand(Product, 1).MayBeOne;
  }

  std::optional<FusionDoubt> doubtOf(StepId Product, StepId Sum,
                                     unsigned Side) const {
    const FloatValue Own = operand(Sum, Side);
    if ((!Own.IsMoved && !Code.Steps[Sum]) || isAbsorbed(Product, Sum) ||
        staysHoisted(Product, Sum))
      return std::nullopt;
    if (roleOf(Product) == FloatRole::Unknown ||
        roleOf(Sum) == FloatRole::Unknown)
      return FusionDoubt::Unknown;
    const FloatValue Addend = operand(Sum, 1 - Side);
    if (Addend.Products.size() == 1 && !Addend.IsMerged &&
        yieldsTo(Product, Addend.Products.front()) &&
        !staysHoisted(Addend.Products.front(), Sum))
      return std::nullopt;
    // Which of two is fused follows from the order of their loads, and from how
    // far each is from its load. Only with one load is that sure to stay.
    const bool HasOneLoad = Known[Sum].Loads.size() == 1 &&
                            !Own.Loads.empty() && !Addend.Loads.empty() &&
                            !Addend.IsMerged;
    for (StepId Rival : Addend.Products)
      if (!staysHoisted(Rival, Sum) && !yieldsTo(Rival, Product) &&
          !(isStraightLine(Rival, Sum) &&
            (HasOneLoad ||
             (!Addend.IsMerged && (Side == 0 ? keepsChoice(Product, Rival)
                                             : keepsChoice(Rival, Product))))))
        return FusionDoubt::Rival;
    if (Own.IsMerged || !isStraightLine(Product, Sum))
      return FusionDoubt::Apart;
    if (Uses.lookup(Numbers[Product]).size() > 1 || hasTwinNextDoor(Product))
      return FusionDoubt::Reused;
    const Axes Around =
        axesWithin(Flow[Sum].Loops.size()) &
        (Code.Work && Code.Work->Kind == SweepKind::PerThread ? ~0U
                                                              : ~ElementAxis);
    if (Known[Sum].MayChange & Around & ~Known[Product].Changes)
      return FusionDoubt::Invariant;
    if (mayBeMerged(Sum, Addend))
      return FusionDoubt::Conditional;
    return std::nullopt;
  }

  const MovedCode &Code;
  const ValueFlow &Flow;
  const ASTContext &Context;
  // These four go by step.
  std::vector<FloatValue> Known;
  std::vector<FloatOperation> Operations;
  /// Those of the flow that bring a value, and the stores that a load may find.
  std::vector<SmallVector<StepId, 2>> Inputs;
  std::vector<size_t> Numbers;

  llvm::DenseSet<StepId> Constants;
  /// The steps so far that store to memory other than the thread's own.
  std::vector<StepId> Stores;
  /// By the number of a product, the numbers of what uses it.
  llvm::DenseMap<size_t, llvm::SmallSetVector<size_t, 2>> Uses;
};

} // namespace

std::optional<UnsettledProduct> findUnsettledProduct(const MovedCode &Code) {
  return ProductFlow(Code).findUnsettled();
}

} // namespace cudatidy
