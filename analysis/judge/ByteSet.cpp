#include "analysis/judge/ByteSet.h"
#include "llvm/ADT/STLExtras.h"

namespace cudatidy {

void ByteSet::add(int64_t Begin, int64_t End) {
  assert(Begin < End);
  if (!Spans.empty() && Spans.back().first <= Begin &&
      Begin <= Spans.back().second) {
    Spans.back().second = std::max(Spans.back().second, End);
    return;
  }
  IsMerged = Spans.empty() || (IsMerged && Begin > Spans.back().second);
  Spans.emplace_back(Begin, End);
}

void ByteSet::add(const ByteSet &Other) {
  for (const auto &[Begin, End] : Other.merged())
    add(Begin, End);
}

llvm::ArrayRef<ByteSet::Span> ByteSet::merged() const {
  if (!IsMerged) {
    llvm::sort(Spans, llvm::less_first());
    ByteSet Sorted;
    for (const auto &[Begin, End] : Spans)
      Sorted.add(Begin, End);
    Spans = std::move(Sorted.Spans);
    IsMerged = true;
  }
  return Spans;
}

int64_t ByteSet::bytes() const {
  int64_t Total = 0;
  for (const auto &[Begin, End] : merged())
    Total += End - Begin;
  return Total;
}

int64_t ByteSet::end() const { return empty() ? 0 : merged().back().second; }

} // namespace cudatidy
