// nvcc accepts `tile.at<4>(i)` on a dependent object, where C++ wants
// `template`. One parse finds such names, and the next is given the keyword.

#ifndef CUDA_TIDY_TOOL_COMPILE_TEMPLATEKEYWORDS_H
#define CUDA_TIDY_TOOL_COMPILE_TEMPLATEKEYWORDS_H

#include "clang/Basic/Diagnostic.h"
#include "clang/Lex/Preprocessor.h"
#include <map>

namespace cudatidy {

/// By the file and offset of the `.`, `->` or `::` before it, each name that
/// lacks the keyword.
using TemplateNames = std::map<std::pair<std::string, unsigned>, std::string>;

/// Adds the name that \p Error is about, if it is about one.
void addTemplateName(const clang::Diagnostic &Error,
                     const clang::LangOptions &Language, TemplateNames &Names);

/// A token watcher under which the parser reads the keyword before \p Names.
llvm::unique_function<void(const clang::Token &)>
supplyTemplateKeywords(clang::Preprocessor &Reader, TemplateNames Names);

} // namespace cudatidy

#endif
