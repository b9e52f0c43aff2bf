// What is used of clangd's own interface. clangd ships no headers, so this must
// agree with those of LLVM 22 in each name, member and virtual function.

#ifndef CUDA_TIDY_TOOL_CLANGD_CLANGD_H
#define CUDA_TIDY_TOOL_CLANGD_CLANGD_H

#include "llvm/Support/JSON.h"

namespace clang {
class ASTContext;
class Sema;
} // namespace clang

namespace clang::clangd {

int clangdMain(int Count, char **Arguments);

class Transport {
public:
  using Value = llvm::json::Value;

  class MessageHandler {
  public:
    virtual ~MessageHandler() = default;
    /// Each returns false to end the loop.
    virtual bool onNotify(llvm::StringRef Method, Value Parameters) = 0;
    virtual bool onCall(llvm::StringRef Method, Value Parameters, Value Id) = 0;
    virtual bool onReply(Value Id, llvm::Expected<Value> Result) = 0;
  };

  virtual ~Transport() = default;
  /// clangd sends one message at a time, from any thread.
  virtual void notify(llvm::StringRef Method, Value Parameters) = 0;
  virtual void call(llvm::StringRef Method, Value Parameters, Value Id) = 0;
  virtual void reply(Value Id, llvm::Expected<Value> Result) = 0;
  virtual llvm::Error loop(MessageHandler &Handler) = 0;
};

struct Position {
  int Line = 0;
  int Character = 0;
};

/// These count characters in the encoding that the client has agreed to, if
/// the thread is answering a request.
Position offsetToPosition(llvm::StringRef Text, size_t Offset);
llvm::Expected<size_t> positionToOffset(llvm::StringRef Text, Position Where,
                                        bool AllowPastEndOfLine);

class URI {
public:
  static URI createFile(llvm::StringRef AbsolutePath);
  static llvm::Expected<std::string> resolve(llvm::StringRef Uri,
                                             llvm::StringRef HintPath);
  std::string toString() const;

private:
  std::string Scheme, Authority, Body;
};

/// Only ever referred to.
class ParsedAST {
public:
  Sema &getSema();
};

} // namespace clang::clangd

#endif
