#include "tool/report/Fingerprint.h"

#include "tool/support/Files.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cudatidy {

// Users' baselines hold these, so the recipe must never change.
std::string fingerprint(const Finding &Found) {
  return digest(Found.Check + "\n" + Found.Function + "\n" +
                codeOf(Found.Access.value_or(Found.Message.Where).LineText));
}

std::vector<std::string> numberedFingerprints(ArrayRef<Finding> Findings) {
  std::map<std::pair<StringRef, std::string>, unsigned> Seen;
  std::vector<std::string> Numbered;
  for (const Finding &Found : Findings) {
    std::string Print = fingerprint(Found);
    Numbered.push_back(Print + ":" +
                       utostr(Seen[{Found.Message.Where.File, Print}]++));
  }
  return Numbered;
}

} // namespace cudatidy
