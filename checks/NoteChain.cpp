#include "checks/NoteChain.h"

#include "analysis/syntax/Syntax.h"
#include "checks/Wording.h"

using namespace clang;

namespace cudatidy {

constexpr unsigned MaxMentions = 8;

static const SourceManager &sourcesOf(const Occurrence &Where) {
  return Where.Kernel->Function->getASTContext().getSourceManager();
}

static bool readsThreadIndex(const FunctionDecl &Function) {
  return findNode(Function.getBody(), [](const Stmt *Node) {
    const auto *Name = dyn_cast<DeclRefExpr>(Node);
    const auto *Record = Name ? Name->getType()->getAsRecordDecl() : nullptr;
    return Record && Record->getIdentifier() &&
           Record->getName().starts_with("__cuda_builtin_");
  });
}

SourceLocation useOf(const Occurrence &Where) {
  const SourceManager &Sources = sourcesOf(Where);
  auto FileOf = [&](const FunctionDecl &Function) {
    return Sources.getFileID(
        Sources.getFileLoc(Function.getBody()->getBeginLoc()));
  };
  const Expr *Use = Where.Made->Expression;
  for (const Expr *Site : Where.Made->Calls) {
    // A function that divides the work among threads is part of the kernel.
    const auto *Call = dyn_cast<CallExpr>(Site);
    const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
    const auto *Method = dyn_cast_if_present<CXXMethodDecl>(Callee);
    if (!Callee || !Callee->hasBody() ||
        FileOf(*Callee) != FileOf(*Where.Kernel->Function) ||
        !(readsThreadIndex(*Callee) ||
          (Method && Method->getParent()->isLambda()))) {
      Use = Site;
      break;
    }
  }
  return Sources.getFileLoc(Use->getBeginLoc());
}

SourceLocation placeOfFault(const Occurrence &Where) {
  const SourceManager &Sources = sourcesOf(Where);
  const SourceLocation Use = useOf(Where);
  if (!Where.Start || !Where.Start->Expression)
    return Use;
  const SourceLocation Launch = Sources.getFileLoc(Where.Start->Location);
  if (!Where.Made->Address.Casts.empty())
    return !Sources.isInMainFile(Use) && Sources.isInMainFile(Launch) ? Launch
                                                                      : Use;
  // The cast, if it is in the function that launches and not in an allocator.
  const auto *Caller = Where.Start->Calls.empty()
                           ? nullptr
                           : dyn_cast<CallExpr>(Where.Start->Calls.back());
  const FunctionDecl *Host = Where.Start->Calls.empty()
                                 ? Where.Start->Trace->Root
                             : Caller ? Caller->getDirectCallee()
                                      : nullptr;
  if (Host && Host->hasBody() && !Where.HostCasts.empty()) {
    const SourceLocation Cast =
        Sources.getFileLoc(Where.HostCasts.back()->Location);
    if (Cast.isValid() &&
        Sources.isPointWithin(
            Cast, Sources.getFileLoc(Host->getBody()->getBeginLoc()), Launch))
      return Cast;
  }
  return Launch;
}

NoteChain::NoteChain(tidy::ClangTidyCheck &Check, const SourceManager &Sources,
                     SourceLocation Finding)
    : Check(Check), Sources(Sources) {
  Lines.insert(lineOf(Finding));
}

std::pair<FileID, unsigned> NoteChain::lineOf(SourceLocation Place) const {
  Place = Sources.getFileLoc(Place);
  return {Sources.getFileID(Place), Sources.getSpellingLineNumber(Place)};
}

void NoteChain::note(SourceLocation Place, const Twine &Text) {
  if (Place.isInvalid() || Sources.isInSystemHeader(Sources.getFileLoc(Place)))
    return;
  Lines.insert(lineOf(Place));
  Check.diag(Sources.getFileLoc(Place), "%0", DiagnosticIDs::Note)
      << Text.str();
}

void NoteChain::noteOnce(SourceLocation Place, const Twine &Text) {
  if (Place.isValid() && !Lines.contains(lineOf(Place)))
    note(Place, Text);
}

void NoteChain::noteOrigin(Term Base) {
  const Symbol &Origin = *Base.symbol();
  const std::string Name = quoted(Base);
  if (Origin.Memory.Where == Storage::Allocated) {
    const std::optional<std::string> Bytes = spelled(Origin.Memory.Bytes);
    noteOnce(Origin.Location, Name + " is allocated here" +
                                  (Bytes ? ", with " + *Bytes + " bytes" : ""));
  } else if (Origin.Memory.Where == Storage::Unknown) {
    noteOnce(Origin.Location,
             Name + " comes from here; its allocation is not seen");
  } else {
    noteOnce(Origin.Location, Name + " is declared here, aligned to " +
                                  counted(Origin.Memory.Alignment, "byte"));
  }
}

void NoteChain::noteCasts(ArrayRef<const Widening *> Casts) {
  for (const Widening *Cast : Casts) {
    if (Cast->GivesType && Cast != Casts.back())
      continue;
    const std::string Needed =
        std::to_string(Cast->ToAlignment) + "-byte alignment";
    noteOnce(Cast->Location, Cast->ToType.empty()
                                 ? Needed + " is promised here"
                                 : "cast here to '" + Cast->ToType +
                                       "', which needs " + Needed);
  }
}

void NoteChain::follow(const Occurrence &Where) {
  noteCasts(Where.Made->Address.Casts);
  const std::string Text = "the " + describeKind(*Where.Made);
  noteOnce(useOf(Where), Text + " is here");
  noteOnce(Where.Made->Expression->getBeginLoc(), Text + " is made here");
}

void NoteChain::walk(const Occurrence &Where, StringRef Unchecked) {
  if (Where.Base &&
      (Where.Start || Where.Base.symbol()->Memory.Where != Storage::Unknown))
    noteOrigin(Where.Base);
  noteCasts(Where.HostCasts);
  if (!Where.Start) {
    note(Where.Kernel->Function->getLocation(),
         "no launch of this kernel is seen, so any arguments are possible");
  } else {
    for (const SourceLocation Caller : Where.Start->Trace->Callers)
      noteOnce(Caller, "the launch is reached from here");
    if (!Where.Start->Calls.empty())
      noteOnce(Where.Start->Calls.front()->getBeginLoc(),
               "the launch is reached from here");
    note(Where.Start->Location,
         Unchecked.empty() ? "launched here"
                           : "launched here, and nothing " + Unchecked.str());
  }
  follow(Where);
}

void NoteChain::mention(const Occurrence &Where, const Twine &Text) {
  if (Lines.contains(lineOf(useOf(Where))) || ++Mentions > MaxMentions)
    return;
  note(useOf(Where), Text);
  noteCasts(Where.HostCasts);
  noteCasts(Where.Made->Address.Casts);
}

} // namespace cudatidy
