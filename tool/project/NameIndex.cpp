#include "tool/project/NameIndex.h"

#include "tool/project/FileKind.h"
#include "tool/project/Tree.h"
#include "tool/project/Unit.h"
#include "tool/support/Files.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace cudatidy {

namespace {

/// Tells the bodies of functions from the rest, by brackets alone.
class MentionScan {
public:
  using Visitor = function_ref<void(StringRef, const Mention &)>;
  explicit MentionScan(Visitor Visit) : Visit(Visit) {}

  void take(const clang::Token &Next) {
    using namespace clang;
    const StringRef Word =
        Next.is(tok::raw_identifier) ? Next.getRawIdentifier() : "";
    if (Next.isAtStartOfLine()) {
      Directive = Next.is(tok::hash) ? 1 : 0;
      Macro = {};
    } else if (Directive) {
      ++Directive;
    }
    if (Next.is(tok::string_literal))
      Visit(StringRef(Next.getLiteralData(), Next.getLength()).trim('"'),
            {.IsQuoted = true});
    else if (Directive == 3 && LastWord == "define")
      Macro = Word;
    else if (!Word.empty() &&
             (!Macro.empty() ||
              (!Directive && (BodyDepth > 0 || InInitialiser))))
      use(Word);
    if (isDeclaredBefore(Next))
      Visit(LastWord, {.IsDeclared = true});
    if (!Directive)
      follow(Next.getKind(), Word);
    EarlierWord = std::exchange(LastWord, Word);
    EarlierKind = std::exchange(LastKind, Next.getKind());
  }

private:
  /// Whether the word in front of \p Next may be declared there, also by a
  /// macro that it is given to.
  bool isDeclaredBefore(const clang::Token &Next) const {
    using namespace clang;
    if (LastWord.empty())
      return false;
    if (EarlierWord == "class" || EarlierWord == "struct")
      return true;
    if (BodyDepth > 0 || !Macro.empty())
      return Next.is(tok::l_paren) &&
             is_contained({tok::raw_identifier, tok::star}, EarlierKind) &&
             !is_contained({"return", "else"}, EarlierWord);
    return Next.is(tok::l_paren) ||
           (Next.isOneOf(tok::comma, tok::r_paren) &&
            is_contained({tok::l_paren, tok::comma}, EarlierKind));
  }

  void use(StringRef Word) {
    using namespace clang;
    Visit(Word, {.IsUsed = true,
                 .IsQualified = is_contained(
                     {tok::coloncolon, tok::period, tok::arrow}, LastKind),
                 .Users = {(Macro.empty() ? Function : Macro).str()}});
  }

  void follow(clang::tok::TokenKind Kind, StringRef Word) {
    using namespace clang;
    if (BodyDepth > 0) {
      BodyDepth += (Kind == tok::l_brace) - (Kind == tok::r_brace);
      if (BodyDepth == 0)
        *this = MentionScan(Visit);
      return;
    }
    if (Kind == tok::l_paren && Parentheses == 0 && !InInitialiser &&
        !Head.ends_with("__") &&
        !is_contained({"alignas", "decltype", "noexcept", "throw", "requires"},
                      Head))
      Function = Head;
    Parentheses = std::max(0, Parentheses + (Kind == tok::l_paren) -
                                  (Kind == tok::r_paren));
    if (Parentheses > 0)
      return;
    Angles = std::max(0, Angles + (Kind == tok::less) - (Kind == tok::greater) -
                             2 * (Kind == tok::greatergreater));
    if (!Word.empty() && Angles == 0)
      Head = Word;
    if (is_contained({"namespace", "struct", "class"}, Word) && Angles == 0)
      Function = {};
    if (Angles == 0 && ((Kind == tok::equal && LastWord != "operator") ||
                        (Kind == tok::colon && LastKind == tok::r_paren)))
      InInitialiser = true;
    if (Kind == tok::l_brace && (InInitialiser || !Function.empty())) {
      BodyDepth = 1;
      Visit(Function, {.IsDefined = true});
    } else if (Kind == tok::semi || Kind == tok::l_brace ||
               Kind == tok::r_brace) {
      *this = MentionScan(Visit);
    }
  }

  Visitor Visit;
  /// The number of the token in its directive, from 1; 0 outside any.
  unsigned Directive = 0;
  int BodyDepth = 0, Parentheses = 0, Angles = 0;
  bool InInitialiser = false;
  StringRef Macro, Function, Head, LastWord, EarlierWord;
  clang::tok::TokenKind LastKind = clang::tok::unknown,
                        EarlierKind = clang::tok::unknown;
};

} // namespace

void forEachMention(const std::string &Text,
                    function_ref<void(StringRef, const Mention &)> Visit) {
  clang::LangOptions Language;
  Language.CPlusPlus = Language.CPlusPlus14 = Language.LineComment =
      Language.RawStringLiterals = true;
  clang::Lexer Tokens({}, Language, Text.data(), Text.data(),
                      Text.data() + Text.size());
  MentionScan Scan(Visit);
  for (clang::Token Next;
       Tokens.LexFromRawLexer(Next), Next.isNot(clang::tok::eof);)
    Scan.take(Next);
}

static uint32_t hashOf(StringRef Word) { return xxh3_64bits(Word); }

static void forEachWord(StringRef Text, function_ref<void(StringRef)> Visit) {
  const char *Begin = nullptr;
  // The text of a std::string ends in a null, which ends the last word.
  for (const char *Next = Text.begin(), *End = Text.end(); Next <= End;
       ++Next) {
    const char Lower = static_cast<char>(*Next | 0x20);
    if ((Lower >= 'a' && Lower <= 'z') || (*Next >= '0' && *Next <= '9') ||
        *Next == '_' || *Next < 0) {
      Begin = Begin ? Begin : Next;
    } else if (Begin) {
      Visit({Begin, static_cast<size_t>(Next - Begin)});
      Begin = nullptr;
    }
  }
}

NameIndex::NameIndex(const std::string &Root,
                     const std::set<std::string> &Named) {
  std::set<std::string> Files = Named;
  consumeError(walkTree(Root, [&](const std::string &Path) {
    if (isCode(Path) || isInOtherLanguage(Path))
      Files.insert(realPath(Path));
  }));
  for (const std::string &File : Files)
    Sources.push_back({File});
}

void NameIndex::lookFor(const std::set<std::string> &Names) {
  // For a few names, searching the text costs less than listing its words.
  constexpr size_t FewNames = 12;
  StringSet<> New;
  std::vector<uint32_t> Hashes;
  for (const std::string &Name : Names)
    if (Mentions.try_emplace(Name).second && New.insert(Name).second)
      Hashes.push_back(hashOf(Name));
  if (New.empty())
    return;
  for (Source &Each : Sources) {
    auto IsListed = [&] {
      return any_of(Hashes, [&](uint32_t Hash) {
        return binary_search(*Each.Words, Hash);
      });
    };
    if (Each.Words && !IsListed())
      continue;
    const std::string Text = sourceTextOrEmpty(Each.File);
    if (!Each.Words && New.size() > FewNames) {
      DenseSet<uint64_t> Words;
      forEachWord(Text, [&](StringRef Word) { Words.insert(hashOf(Word)); });
      sort(Each.Words.emplace(Words.begin(), Words.end()));
    }
    if (Each.Words ? !IsListed() : none_of(New.keys(), [&](StringRef Name) {
          return StringRef(Text).contains(Name);
        }))
      continue;
    auto Add = [&](StringRef Name, const Mention &One) {
      if (!New.contains(Name))
        return;
      std::vector<Mention> &All = Mentions[Name.str()];
      if (All.empty() || All.back().File != Each.File)
        All.push_back({Each.File});
      Mention &Known = All.back();
      Known.IsUsed |= One.IsUsed;
      Known.IsQualified |= One.IsQualified;
      Known.IsDefined |= One.IsDefined;
      Known.IsDeclared |= One.IsDeclared;
      Known.IsQuoted |= One.IsQuoted;
      Known.Users.insert(One.Users.begin(), One.Users.end());
    };
    if (isInOtherLanguage(Each.File))
      forEachWord(Text, [&](StringRef Word) { Add(Word, {.IsUsed = true}); });
    else
      forEachMention(Text, Add);
  }
}

/// Whether a folder or a file is named for tests and their like.
static bool isNameOfTests(StringRef Name) {
  const std::string Lower = sys::path::stem(Name).lower();
  SmallVector<StringRef> Words;
  SplitString(Lower, Words, "_-.");
  return any_of(Words, [](StringRef Word) {
    Word.consume_back("s");
    return is_contained({"test", "gtest", "unittest", "testing", "example",
                         "sample", "demo", "bench", "benchmark"},
                        Word);
  });
}

bool isTestOf(StringRef File, StringRef Subject) {
  auto IsTest = [Shared = sharedFolders(File, Subject)](StringRef Path) {
    return any_of(drop_begin(split(Path, '/'), Shared), isNameOfTests);
  };
  return IsTest(File) && !IsTest(Subject);
}

} // namespace cudatidy
