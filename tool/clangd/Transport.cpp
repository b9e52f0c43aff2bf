#include "tool/clangd/Transport.h"

#include "tool/clangd/Background.h"
#include "tool/clangd/Buffers.h"
#include "tool/clangd/WorkspaceFix.h"
#include "tool/project/Config.h"
#include "llvm/ADT/STLExtras.h"
#include <atomic>
#include <mutex>

using namespace llvm;
using clang::clangd::Transport;

namespace cudatidy {
namespace {

/// Held while clangd handles a message, since it expects one at a time.
std::mutex HandlerLock;
std::atomic<Transport::MessageHandler *> Handler = nullptr;

thread_local std::string HoverAddition;

/// What is found by following \p Keys down from \p Outer, or null.
const json::Value &memberAt(const json::Value &Outer,
                            ArrayRef<StringRef> Keys) {
  static const json::Value Nothing = nullptr;
  const json::Value *Inner = &Outer;
  for (const StringRef Key : Keys) {
    const json::Object *Members = Inner->getAsObject();
    Inner = Members ? Members->get(Key) : nullptr;
    if (!Inner)
      return Nothing;
  }
  return *Inner;
}

std::string fileAt(const json::Value &Parameters, ArrayRef<StringRef> Keys) {
  return fileOfUri(memberAt(Parameters, Keys).getAsString().value_or(""));
}

void reviewDiagnostics(json::Value &Parameters) {
  constexpr int64_t ErrorSeverity = 1;
  std::set<std::string> Errors;
  for (json::Value &Each : *Parameters.getAsObject()->getArray("diagnostics")) {
    json::Object &Said = *Each.getAsObject();
    // Under WarningsAsErrors a finding is one too.
    if (Said.getInteger("severity") == ErrorSeverity &&
        Said.getString("source") != "clang-tidy")
      Errors.emplace(Said.getString("message").value_or(""));
    // clangd makes up a link to clang-tidy's manual, which lacks these checks.
    if (is_contained(checkNames(), Said.getString("code").value_or("")))
      Said.erase("codeDescription");
    // The client would keep these for longer than the other files stay as is.
    if (json::Array *Inlined = Said.getArray("codeActions"))
      dropWorkspaceFixes(*Inlined);
  }
  const std::string File = fileAt(Parameters, {"uri"});
  if (noteErrors(File, memberAt(Parameters, {"version"}).getAsInteger(),
                 Errors))
    lintReadersAgain(File);
}

class Relay : public Transport, Transport::MessageHandler {
public:
  explicit Relay(std::unique_ptr<Transport> Client)
      : Client(std::move(Client)) {}

private:
  void notify(StringRef Method, Value Parameters) override {
    if (Method == "textDocument/publishDiagnostics")
      reviewDiagnostics(Parameters);
    Client->notify(Method, std::move(Parameters));
  }

  void call(StringRef Method, Value Parameters, Value Id) override {
    Client->call(Method, std::move(Parameters), std::move(Id));
  }

  void reply(Value Id, Expected<Value> Result) override {
    const std::string Addition = std::exchange(HoverAddition, "");
    if (Result && !Addition.empty())
      extendHover(*Result, Addition);
    else if (json::Array *Actions = Result ? Result->getAsArray() : nullptr)
      completeWorkspaceFixes(*Actions);
    Client->reply(std::move(Id), std::move(Result));
  }

  Error loop(MessageHandler &Clangd) override {
    Handler = &Clangd;
    Error Outcome = Client->loop(*this);
    std::scoped_lock Held(HandlerLock);
    Handler = nullptr;
    return Outcome;
  }

  bool onNotify(StringRef Method, Value Parameters) override {
    if (Method == "textDocument/didSave" ||
        Method == "workspace/didChangeWatchedFiles")
      lintOthersAgain(fileAt(Parameters, {"textDocument", "uri"}));
    std::scoped_lock Held(HandlerLock);
    return Handler.load()->onNotify(Method, std::move(Parameters));
  }

  bool onCall(StringRef Method, Value Parameters, Value Id) override {
    if (Method == "initialize")
      if (const json::Array *Formats =
              memberAt(Parameters, {"capabilities", "textDocument", "hover",
                                    "contentFormat"})
                  .getAsArray())
        ShowsMarkdown = !Formats->empty() && Formats->front() == "markdown";
    std::scoped_lock Held(HandlerLock);
    return Handler.load()->onCall(Method, std::move(Parameters), std::move(Id));
  }

  bool onReply(Value Id, Expected<Value> Result) override {
    std::scoped_lock Held(HandlerLock);
    return Handler.load()->onReply(std::move(Id), std::move(Result));
  }

  /// The addition comes first, since an editor cuts a long hover short.
  void extendHover(Value &Hover, std::string Text) const {
    if (const auto Stock = memberAt(Hover, {"contents", "value"}).getAsString())
      Text += ((ShowsMarkdown ? "\n---\n" : "\n") + *Stock).str();
    else
      Hover = json::Object();
    (*Hover.getAsObject())["contents"] =
        json::Object{{"kind", ShowsMarkdown ? "markdown" : "plaintext"},
                     {"value", json::fixUTF8(Text)}};
  }

  std::unique_ptr<Transport> Client;
  bool ShowsMarkdown = false;
};

} // namespace

std::unique_ptr<Transport> relayTo(std::unique_ptr<Transport> Client) {
  return std::make_unique<Relay>(std::move(Client));
}

bool canTriggerReparse() { return Handler != nullptr; }

void triggerReparse() {
  std::scoped_lock Held(HandlerLock);
  // Whichever file is saved, clangd looks at all.
  if (Transport::MessageHandler *Clangd = Handler)
    Clangd->onNotify(
        "textDocument/didSave",
        json::Object{{"textDocument", json::Object{{"uri", "file:///"}}}});
}

void addToHover(std::string Text) { HoverAddition = std::move(Text); }

} // namespace cudatidy
