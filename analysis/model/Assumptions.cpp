#include "analysis/model/Assumptions.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

namespace cudatidy {

namespace {

struct StorageName {
  llvm::StringLiteral Words;
  Storage Where;
};

} // namespace

static constexpr StorageName StorageNames[] = {
    {"outside pointers", Storage::Unknown},
    {"global arrays", Storage::Global},
    {"shared arrays", Storage::Shared},
    {"shared arrays", Storage::DynamicShared},
    {"local arrays", Storage::Local},
};

std::string Assumptions::ofInteger(llvm::StringRef Name, int64_t Multiple) {
  return llvm::formatv("{0} is a multiple of {1}", Name, Multiple);
}

std::string Assumptions::ofPointer(llvm::StringRef Name, int64_t Alignment) {
  return llvm::formatv("{0} {1} {2}-byte aligned", Name,
                       Name.contains(' ') ? "are" : "is", Alignment);
}

llvm::StringRef Assumptions::nameOf(Storage Where) {
  for (const StorageName &Each : StorageNames)
    if (Each.Where == Where)
      return Each.Words;
  return {};
}

llvm::Error Assumptions::add(llvm::StringRef Sentence) {
  constexpr int64_t LargestMultiple = 1 << 20;
  const bool IsPlural = Sentence.contains(" are ");
  auto [Subject, Said] = Sentence.split(IsPlural ? " are " : " is ");
  Said = Said.trim();
  const bool IsOfPointer = Said.consume_back("-byte aligned");
  int64_t Multiple = 0;
  if ((!IsOfPointer && (IsPlural || !Said.consume_front("a multiple of "))) ||
      Said.trim().getAsInteger(10, Multiple))
    return llvm::createStringError(
        "'" + Sentence +
        "' is neither 'NAME is a multiple of N' nor 'NAME is N-byte aligned'");
  if (Multiple < 1 || Multiple > LargestMultiple ||
      (IsOfPointer && !llvm::isPowerOf2_64(Multiple)))
    return llvm::createStringError(
        llvm::formatv("the number in '{0}' is not {1} from 1 to {2}", Sentence,
                      IsOfPointer ? "a power of two" : "one", LargestMultiple));
  if (!IsPlural) {
    llvm::Expected<NamePattern> Name = NamePattern::parse(Subject);
    if (Name)
      Named.push_back({Sentence.str(), *Name, IsOfPointer, Multiple});
    return Name.takeError();
  }
  const size_t Before = ByStorage.size();
  for (const StorageName &Each : StorageNames)
    if (Each.Words == Subject.trim())
      ByStorage.emplace_back(Each.Where, Multiple);
  if (ByStorage.size() == Before)
    return llvm::createStringError("'" + Subject.trim() +
                                   "' is none of 'outside pointers', 'global "
                                   "arrays', 'shared arrays', 'local arrays'");
  return llvm::Error::success();
}

llvm::Expected<Assumptions> Assumptions::parse(llvm::StringRef List) {
  Assumptions Read;
  for (const llvm::StringRef Sentence : entriesOf(List))
    if (llvm::Error Failure = Read.add(Sentence))
      return Failure;
  return Read;
}

int64_t Assumptions::alignmentOf(Storage Where) const {
  int64_t Largest = 1;
  for (const auto &[Kind, Alignment] : ByStorage)
    if (Kind == Where)
      Largest = std::max(Largest, Alignment);
  return Largest;
}

} // namespace cudatidy
