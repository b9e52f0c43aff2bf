#ifndef CUDA_TIDY_FIXITS_REPAIR_CHECKIDIOM_H
#define CUDA_TIDY_FIXITS_REPAIR_CHECKIDIOM_H

#include "fixits/edit/UnitText.h"
#include "fixits/repair/LaunchSite.h"

namespace cudatidy {

/// How the code around a launch turns down an input, in a way that no build
/// leaves out. That rules out `assert`.
struct CheckIdiom {
  /// That of the launch's function, or else of its file, or else a default.
  static CheckIdiom at(const LaunchSite &Site, UnitText &Words);

  enum class Kind : uint8_t {
    Macro,            ///< `Name(holds);`
    MacroWithMessage, ///< `Name(holds, "message");`
    Return,           ///< `if (fails) return Name;`
    Throw,            ///< `if (fails) throw Name("message");`
    Abort,            ///< Prints the message and aborts.
  };

  Kind Form = Kind::Abort;
  std::string Name;
  /// The standard headers that it needs and the file does not include.
  llvm::SmallVector<llvm::StringRef, 2> Headers;
};

} // namespace cudatidy

#endif
