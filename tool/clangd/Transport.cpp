#include "tool/clangd/ReparseTrigger.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/FormatVariadic.h"
#include <array>
#include <atomic>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

using namespace llvm;

namespace cudatidy {
namespace {

/// Whichever file is saved, clangd looks at all.
constexpr llvm::StringLiteral SaveNotice =
    R"({"jsonrpc":"2.0","method":"textDocument/didSave",)"
    R"("params":{"textDocument":{"uri":"file:///"}}})";

std::atomic<int> Bell = -1;

/// The size of the message that \p Bytes begin with, or 0 if it is not whole.
size_t wholeMessageSize(StringRef Bytes) {
  size_t Body = 0;
  for (StringRef Rest = Bytes; Rest.contains('\n');) {
    StringRef Line;
    std::tie(Line, Rest) = Rest.split('\n');
    if (Line.trim().empty())
      return Body <= Rest.size() ? Bytes.size() - Rest.size() + Body : 0;
    // clangd reports a length that is no number.
    if (Line.consume_front("Content-Length: ") &&
        Line.trim().getAsInteger(10, Body))
      Body = 0;
  }
  return 0;
}

/// Hands on whole messages only, so that a trigger never lands inside one.
class MessageStream {
public:
  explicit MessageStream(int Client) : Client(Client) {}

  ssize_t read(char *To, size_t Room) {
    while (Ready == 0 && (Ready = wholeMessageSize(Waiting)) == 0)
      if (ssize_t Count = receive(); Count <= 0)
        return Count;
    size_t Count = Waiting.copy(To, std::min(Room, Ready));
    Waiting.erase(0, Count);
    Ready -= Count;
    return static_cast<ssize_t>(Count);
  }

private:
  /// Adds to Waiting. Its result is that of the system's `read`.
  ssize_t receive() {
    std::array<pollfd, 2> Sources{{{Client, POLLIN}, {Bell, POLLIN}}};
    if (::poll(Sources.data(), Sources.size(), /*timeout=*/-1) < 0)
      return -1;
    if (eventfd_t Rings = 0;
        Sources[1].revents != 0 && ::eventfd_read(Bell, &Rings) == 0) {
      Waiting.insert(0, formatv("Content-Length: {0}\r\n\r\n{1}",
                                SaveNotice.size(), SaveNotice));
      return 1;
    }
    std::array<char, 1 << 16> Bytes;
    ssize_t Count = ::read(Client, Bytes.data(), Bytes.size());
    Waiting.append(Bytes.data(), std::max<ssize_t>(Count, 0));
    return Count;
  }

  int Client;
  std::string Waiting;
  /// How much of Waiting is the rest of a whole message.
  size_t Ready = 0;
};

} // namespace

std::FILE *withReparseTriggers(std::FILE *Client) {
  static MessageStream Messages(::fileno(Client));
  std::FILE *Stream =
      ::fopencookie(nullptr, "r", {.read = [](void *, char *To, size_t Room) {
                      return Messages.read(To, Room);
                    }});
  if (!Stream)
    return Client;
  Bell = ::eventfd(0, EFD_CLOEXEC);
  return Stream;
}

bool canTriggerReparse() { return Bell >= 0; }

void triggerReparse() { ::eventfd_write(Bell, 1); }

} // namespace cudatidy
