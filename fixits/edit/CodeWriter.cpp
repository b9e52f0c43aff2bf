#include "fixits/edit/CodeWriter.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cudatidy {

/// A project's `.clang-format` has the last word on this.
static constexpr size_t ColumnLimit = 100;

void CodeWriter::line(const Twine &Text) { Code += Indent + Text.str() + '\n'; }

void CodeWriter::gap() {
  StringRef Written = Code;
  if (!Written.empty() && !Written.ends_with("\n\n") &&
      !Written.ends_with("{\n"))
    Code += '\n';
}

void CodeWriter::list(StringRef Head, ArrayRef<std::string> Items,
                      StringRef Separator, StringRef Tail) {
  std::string Line = Head.str();
  for (auto [Number, Item] : enumerate(Items)) {
    std::string Next =
        Item + (Number + 1 == Items.size() ? Tail : Separator).str();
    if (Number != 0 &&
        Indent.size() + Line.size() + 1 + Next.size() > ColumnLimit) {
      line(Line);
      Line.assign(Head.size(), ' ');
    } else if (Number != 0) {
      Line += ' ';
    }
    Line += Next;
  }
  line(Line);
}

void CodeWriter::paste(StringRef Text, StringRef OldIndent) {
  bool First = true;
  for (StringRef Line : split(Text.rtrim(), '\n')) {
    // The first piece is the rest of the line before.
    bool StartsLine = !std::exchange(First, false);
    Line = Line.rtrim();
    if (Line.empty()) {
      if (StartsLine)
        gap();
    } else if (!StartsLine && Line.ltrim().starts_with("//") && !Code.empty() &&
               llvm::isSpace(Line.front())) {
      Code.insert(Code.size() - 1, Line);
    } else if (StartsLine && Line.starts_with("#")) {
      Code += Line.str() + '\n';
    } else {
      line(StartsLine && Line.consume_front(OldIndent) ? Line : Line.ltrim());
    }
  }
}

void CodeWriter::open(const Twine &Head) {
  line(Head.isTriviallyEmpty() ? "{" : (Head + " {").str());
  indent();
}

void CodeWriter::close(StringRef Tail) {
  Indent.resize(Indent.size() - Step.size());
  line(Tail);
}

} // namespace cudatidy
