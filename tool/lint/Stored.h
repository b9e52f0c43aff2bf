// The stored form of units and their results: between processes, in the cache,
// and in the files of shards.

#ifndef CUDA_TIDY_TOOL_LINT_STORED_H
#define CUDA_TIDY_TOOL_LINT_STORED_H

#include "tool/lint/UnitResult.h"
#include "tool/support/Codec.h"

namespace cudatidy {

inline llvm::json::Value encode(Coverage Covered) {
  return static_cast<unsigned>(Covered);
}

inline bool decode(const llvm::json::Value &Json, Coverage &Covered) {
  unsigned Number = 0;
  if (!decode(Json, Number) ||
      Number > static_cast<unsigned>(Coverage::Inactive))
    return false;
  Covered = static_cast<Coverage>(Number);
  return true;
}

template <> struct Fields<Place> {
  static void visit(auto &Record, auto Field) {
    Field("file", Record.File);
    Field("offset", Record.Offset);
    Field("line", Record.Line);
    Field("column", Record.Column);
    Field("source", Record.LineText);
  }
};

template <> struct Fields<Remark> {
  static void visit(auto &Record, auto Field) {
    Field("where", Record.Where);
    Field("text", Record.Text);
  }
};

template <> struct Fields<TextRange> {
  static void visit(auto &Record, auto Field) {
    Field("startLine", Record.Line);
    Field("startColumn", Record.Column);
    Field("endLine", Record.EndLine);
    Field("endColumn", Record.EndColumn);
  }
};

template <> struct Fields<Edit> {
  static void visit(auto &Record, auto Field) {
    Field("file", Record.File);
    Field("offset", Record.Offset);
    Field("length", Record.Length);
    Field("range", Record.Replaced);
    Field("text", Record.Text);
  }
};

template <> struct Fields<Finding> {
  static void visit(auto &Record, auto Field) {
    Field("check", Record.Check);
    Field("message", Record.Message);
    Field("notes", Record.Notes);
    Field("function", Record.Function);
    Field("fix", Record.Fix);
  }
};

template <> struct Fields<KernelStatus> {
  static void visit(auto &Record, auto Field) {
    Field("name", Record.Name);
    Field("where", Record.Where);
    Field("end", Record.End);
    Field("coverage", Record.Covered);
    Field("cause", Record.Cause);
    Field("launched", Record.Launched);
  }
};

template <> struct Fields<UnitResult> {
  static void visit(auto &Record, auto Field) {
    Field("coverage", Record.Covered);
    Field("causes", Record.Causes);
    Field("findings", Record.Findings);
    Field("kernels", Record.Kernels);
    Field("sharedCode", Record.SharedCode);
    Field("files", Record.OwnFiles);
    Field("missing", Record.MissingHeaders);
    Field("errors", Record.Errors);
    Field("launches", Record.Launches);
    Field("linkable", Record.Linkable);
  }
};

template <> struct Fields<CompileFlags> {
  static void visit(auto &Record, auto Field) {
    Field("includes", Record.Includes);
    Field("quoteIncludes", Record.QuoteIncludes);
    Field("systemIncludes", Record.SystemIncludes);
    Field("forcedIncludes", Record.ForcedIncludes);
    Field("macros", Record.Macros);
    Field("standard", Record.Standard);
    Field("architectures", Record.Architectures);
    Field("nvccSwitches", Record.NvccSwitches);
    Field("hostSwitches", Record.HostSwitches);
  }
};

template <> struct Fields<CheckConfig> {
  static void visit(auto &Record, auto Field) {
    Field("checks", Record.Enabled);
    Field("options", Record.Options);
    Field("headerFilter", Record.HeaderFilter);
    Field("excludeHeaderFilter", Record.ExcludeHeaderFilter);
  }
};

template <> struct Fields<Unit> {
  static void visit(auto &Record, auto Field) {
    Field("file", Record.File);
    Field("flags", Record.Flags);
    Field("config", Record.Config);
    Field("toolkitHeaders", Record.ToolkitHeaders);
  }
};

} // namespace cudatidy

#endif
