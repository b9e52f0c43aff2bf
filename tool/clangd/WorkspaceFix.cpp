#include "tool/clangd/WorkspaceFix.h"

#include "checks/Wording.h"
#include "tool/clangd/Background.h"
#include "tool/clangd/Buffers.h"
#include "tool/clangd/Clangd.h"
#include "tool/clangd/OpenFile.h"
#include "tool/fix/Rewrite.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/Path.h"

using namespace llvm;
namespace clangd = clang::clangd;

namespace cudatidy {
namespace {

constexpr llvm::StringLiteral FixTitle = "apply the fix of ";
constexpr llvm::StringLiteral OtherFilesTitle = ", which edits ";

struct StandIn {
  /// The WorkspaceEdit that holds it.
  json::Object &Holder;
  std::string File;
  const json::Value &Edits;
  bool HasVersions;
};

/// \p Action is a CodeAction, or a Command if the client knows no others.
std::optional<StandIn> standInOf(json::Value &Action) {
  json::Object *Members = Action.getAsObject();
  const StringRef Title =
      Members ? Members->getString("title").value_or("") : "";
  if (!Title.contains(FixTitle) || !Title.contains(OtherFilesTitle))
    return std::nullopt;
  json::Array *Arguments = Members->getArray("arguments");
  json::Object *Holder = Arguments && !Arguments->empty()
                             ? Arguments->front().getAsObject()
                             : Members->getObject("edit");
  if (!Holder)
    return std::nullopt;
  if (json::Array *Documents = Holder->getArray("documentChanges")) {
    json::Object &Only = *Documents->front().getAsObject();
    return StandIn{*Holder,
                   fileOfUri(*Only.getObject("textDocument")->getString("uri")),
                   *Only.get("edits"), /*HasVersions=*/true};
  }
  const auto &[Uri, Edits] = *Holder->getObject("changes")->begin();
  return StandIn{*Holder, fileOfUri(Uri), Edits, /*HasVersions=*/false};
}

json::Value positionIn(StringRef Text, size_t Offset) {
  const clangd::Position Where = clangd::offsetToPosition(Text, Offset);
  return json::Object{{"line", Where.Line}, {"character", Where.Character}};
}

json::Value textEdit(StringRef Text, size_t Offset, size_t Length,
                     std::string NewText) {
  return json::Object{
      {"range", json::Object{{"start", positionIn(Text, Offset)},
                             {"end", positionIn(Text, Offset + Length)}}},
      {"newText", std::move(NewText)}};
}

/// As the editor has it, or would find it.
EditorBuffer currentText(const std::string &File) {
  if (std::optional<EditorBuffer> Open = bufferAt(File))
    return std::move(*Open);
  return {.Path = File,
          .Text = expectedToOptional(readFile(File)).value_or("")};
}

/// Nothing if the editor might count the characters of a line otherwise.
std::optional<json::Value> textEdit(StringRef Text, const Edit &Change) {
  const size_t Line = Text.take_front(Change.Offset).rfind('\n') + 1;
  if (!json::isUTF8(Text.slice(Line, Change.Offset + Change.Length)) ||
      !json::isUTF8(Change.Text))
    return std::nullopt;
  const size_t Mark =
      Text.starts_with(ByteOrderMark) ? ByteOrderMark.size() : 0;
  const size_t Begin = std::max<size_t>(Change.Offset, Mark);
  const size_t End = std::max<size_t>(Change.Offset + Change.Length, Mark);
  return textEdit(Text.drop_front(Mark), Begin - Mark, End - Begin,
                  withLineEndingOf(Text, Change.Text));
}

std::optional<json::Object>
workspaceEdit(ArrayRef<Edit> Fix,
              const std::map<std::string, EditorBuffer> &Texts,
              bool HasVersions) {
  std::map<std::string, json::Array> ByFile;
  for (const Edit &Change : Fix) {
    const auto Known = Texts.find(Change.File);
    std::optional<json::Value> Made =
        Known == Texts.end() ? std::nullopt
                             : textEdit(Known->second.Text, Change);
    if (!Made)
      return std::nullopt;
    ByFile[Change.File].push_back(std::move(*Made));
  }
  json::Array Documents;
  json::Object Changes;
  for (auto &[File, Edits] : ByFile) {
    const EditorBuffer &Target = Texts.at(File);
    std::string Uri = clangd::URI::createFile(Target.Path).toString();
    if (!HasVersions) {
      Changes[Uri] = std::move(Edits);
      continue;
    }
    Documents.push_back(json::Object{
        {"textDocument",
         json::Object{{"uri", std::move(Uri)}, {"version", Target.Version}}},
        {"edits", std::move(Edits)}});
  }
  return HasVersions ? json::Object{{"documentChanges", std::move(Documents)}}
                     : json::Object{{"changes", std::move(Changes)}};
}

bool complete(const StandIn &Blank, StringRef Title) {
  std::vector<Edit> Fix;
  std::map<std::string, std::string> Read;
  OpenFile::with(Blank.File, [&](OpenFile &Open) {
    const auto Meant = find_if(Open.Findings, [&](const Finding &Found) {
      const Place *Anchor = anchorOf(Found, Blank.File);
      return Anchor && Title.ends_with(titleOfFix(Found, Blank.File)) &&
             Blank.Edits ==
                 json::Array{textEdit(Open.Text, Anchor->Offset, 0, "")};
    });
    if (Meant != Open.Findings.end())
      Fix = Meant->Fix;
    Read = Open.Read;
  });
  if (Fix.empty())
    return false;

  std::map<std::string, EditorBuffer> Texts;
  for (const auto &[File, Digest] : Read) {
    Texts[File] = currentText(File);
    if (digest(Texts[File].Text) != Digest) {
      lintReadersAgain(File);
      return false;
    }
  }
  std::optional<json::Object> Whole =
      workspaceEdit(Fix, Texts, Blank.HasVersions);
  if (Whole)
    Blank.Holder = std::move(*Whole);
  return Whole.has_value();
}

void keepActions(json::Array &Actions, function_ref<bool(json::Value &)> Keep) {
  for (auto Next = Actions.begin(); Next != Actions.end();)
    Next = Keep(*Next) ? std::next(Next) : Actions.erase(Next);
}

} // namespace

bool editsOtherFiles(const Finding &Found, StringRef File) {
  return any_of(Found.Fix,
                [&](const Edit &Change) { return Change.File != File; });
}

std::string titleOfFix(const Finding &Found, StringRef File) {
  std::string Title = FixTitle.str() + Found.Check;
  if (!editsOtherFiles(Found, File))
    return Title;
  SetVector<StringRef> Edited;
  for (const Edit &Change : Found.Fix)
    Edited.insert(Change.File);
  std::vector<std::string> Names;
  for (const StringRef Each : Edited)
    Names.push_back(json::fixUTF8(sys::path::filename(Each)));
  return Title + OtherFilesTitle.str() + listed(Names);
}

const Place *anchorOf(const Finding &Found, StringRef File) {
  for (const Remark &Said :
       concat<const Remark>(ArrayRef(Found.Message), Found.Notes))
    if (Said.Where.File == File)
      return &Said.Where;
  return nullptr;
}

void completeWorkspaceFixes(json::Array &Actions) {
  keepActions(Actions, [](json::Value &Action) {
    const std::optional<StandIn> Blank = standInOf(Action);
    return !Blank ||
           complete(*Blank, *Action.getAsObject()->getString("title"));
  });
}

void dropWorkspaceFixes(json::Array &Actions) {
  keepActions(Actions, [](json::Value &Action) { return !standInOf(Action); });
}

} // namespace cudatidy
