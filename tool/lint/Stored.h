// The stored form of units and their results: between processes, in the cache,
// and in the files of shards.

#ifndef CUDA_TIDY_TOOL_LINT_STORED_H
#define CUDA_TIDY_TOOL_LINT_STORED_H

#include "tool/lint/UnitResult.h"
#include "tool/support/Codec.h"

namespace cudatidy {

template <> struct Enumerators<Coverage> {
  static constexpr Coverage Last = Coverage::Inactive;
};

template <> struct Enumerators<LackKind> {
  static constexpr LackKind Last = LackKind::Other;
};

template <> struct Enumerators<TermKind> {
  static constexpr TermKind Last = TermKind::Or;
};

template <> struct Enumerators<SymbolKind> {
  static constexpr SymbolKind Last = SymbolKind::Base;
};

template <> struct Enumerators<Storage> {
  static constexpr Storage Last = Storage::Local;
};

template <> struct Enumerators<Stake> {
  static constexpr Stake Last = Stake::Findings;
};
template <> struct Enumerators<summary::Weight> {
  static constexpr summary::Weight Last = summary::Weight::Pointers;
};
static_assert(
    static_cast<int>(TermKind::Or) == 17 &&
        static_cast<int>(SymbolKind::Base) == 8 &&
        static_cast<int>(Storage::Local) == 5,
    "shards hold these numbers: a change needs a new version and an upgrade");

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

template <> struct Fields<Site> {
  static void visit(auto &Record, auto Field) {
    Field("where", Record.Where);
    Field("print", Record.Print);
  }
};

template <> struct Fields<Suppression> {
  static void visit(auto &Record, auto Field) {
    Field("where", Record.Where);
    Field("used", Record.IsUsed);
  }
};

template <> struct Fields<Lack> {
  static void visit(auto &Record, auto Field) {
    Field("kind", Record.Kind);
    Field("name", Record.Name);
  }
};

template <> struct Fields<Need> {
  static void visit(auto &Record, auto Field) {
    Field("subject", Record.Subject);
    Field("multiple", Record.Multiple);
    Field("isOfPointer", Record.IsOfPointer);
  }
};

template <> struct Fields<Precondition> {
  static void visit(auto &Record, auto Field) {
    Field("entry", Record.Entry);
    Field("where", Record.Where);
    Field("needs", Record.Needs);
  }
};

template <> struct Fields<Finding> {
  static void visit(auto &Record, auto Field) {
    Field("check", Record.Check);
    Field("message", Record.Message);
    Field("notes", Record.Notes);
    Field("function", Record.Function);
    Field("fix", Record.Fix);
    Field("sites", Record.Sites);
    Field("isFromOutside", Record.IsFromOutside, Added());
    Field("preconditions", Record.Preconditions, Added());
    Field("settlers", Record.Settlers, Added());
    Field("speedPercent", Record.SpeedPercent, Added());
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

template <> struct Fields<summary::Place> {
  static void visit(auto &Record, auto Field) {
    Field("file", Record.File);
    Field("offset", Record.Offset);
  }
};

template <> struct Fields<summary::Symbol> {
  static void visit(auto &Record, auto Field) {
    Field("kind", Record.Kind);
    Field("name", Record.Name);
    Field("where", Record.Location);
    Field("lowest", Record.Lowest);
    Field("highest", Record.Highest);
    Field("sources", Record.Sources);
    Field("storage", Record.Where);
    Field("alignment", Record.Alignment);
    Field("elementBytes", Record.ElementBytes);
    Field("bytes", Record.Bytes);
    Field("isFromOutside", Record.IsFromOutside, Added());
    Field("readAt", Record.ReadAt, Added());
    Field("readBytes", Record.ReadBytes, Added());
  }
};

template <> struct Fields<summary::Term> {
  static void visit(auto &Record, auto Field) {
    Field("kind", Record.Kind);
    Field("operands", Record.Operands);
    Field("constant", Record.Constant);
    Field("coefficients", Record.Coefficients);
    Field("symbol", Record.Description);
  }
};

template <> struct Fields<summary::Widening> {
  static void visit(auto &Record, auto Field) {
    Field("where", Record.Location);
    Field("fromBytes", Record.FromBytes);
    Field("toAlignment", Record.ToAlignment);
    Field("givesType", Record.GivesType);
    Field("toType", Record.ToType);
  }
};

template <> struct Fields<summary::Scalar> {
  static void visit(auto &Record, auto Field) {
    Field("offset", Record.Offset);
    Field("value", Record.Value);
    Field("casts", Record.Casts);
  }
};

template <> struct Fields<summary::Loop> {
  static void visit(auto &Record, auto Field) {
    Field("counter", Record.Counter);
    Field("continues", Record.Continues);
  }
};

template <> struct Fields<summary::Transfer> {
  static void visit(auto &Record, auto Field) {
    Field("stores", Record.Stores);
    Field("address", Record.Address);
    Field("bytes", Record.Bytes);
    Field("guard", Record.Guard);
  }
};

template <> struct Fields<summary::HeldValue> {
  static void visit(auto &Record, auto Field) {
    Field("address", Record.Address);
    Field("bytes", Record.Bytes);
    Field("isPointer", Record.IsPointer);
    Field("content", Record.Content);
    Field("wasStored", Record.WasStored);
  }
};

template <> struct Fields<summary::WrittenShape> {
  static void visit(auto &Record, auto Field) {
    Field("begin", Record.Begin);
    Field("end", Record.End);
    Field("isDim3", Record.IsDim3);
  }
};

template <> struct Fields<summary::Launch> {
  static void visit(auto &Record, auto Field) {
    Field("where", Record.Location);
    Field("grid", Record.Grid);
    Field("block", Record.Block);
    Field("sharedBytes", Record.SharedBytes);
    Field("guard", Record.Guard);
    Field("arguments", Record.Arguments);
    Field("loops", Record.Loops);
    Field("transfers", Record.Transfers);
    Field("roundedDown", Record.RoundedDown);
    Field("sharedBuffers", Record.SharedBuffers);
    Field("writtenGrid", Record.WrittenGrid);
    Field("writtenBlock", Record.WrittenBlock);
    Field("loopEntries", Record.LoopEntries, Added());
    Field("memory", Record.Memory, Added());
    Field("entryName", Record.EntryName, Added());
    Field("entry", Record.Entry, Added());
    Field("callers", Record.Callers, Added());
    Field("tells", Record.Tells, Added());
    Field("isUntyped", Record.IsUntyped, Added());
  }
};

template <> struct Fields<LaunchSummary> {
  static void visit(auto &Record, auto Field) {
    Field("kernel", Record.Kernel);
    Field("terms", Record.Terms);
    Field("launches", Record.Launches);
  }
};

template <> struct Fields<FunctionSummary> {
  static void visit(auto &Record, auto Field) {
    Field("function", Record.Function);
    Field("terms", Record.Terms);
    Field("parameters", Record.Parameters);
    Field("ensures", Record.Ensures);
    Field("stores", Record.Stores);
  }
};

template <> struct Fields<LinkedName> {
  static void visit(auto &Record, auto Field) {
    Field("symbol", Record.Symbol);
    Field("name", Record.Name);
    Field("atStake", Record.AtStake);
    Field("isKernel", Record.IsKernel);
    Field("isUsedHere", Record.IsUsedHere);
    Field("owner", Record.Owner);
    Field("header", Record.Header);
    Field("user", Record.User);
  }
};

template <> struct Fields<Links> {
  static void visit(auto &Record, auto Field) {
    Field("launches", Record.Launches);
    Field("calls", Record.Calls);
    Field("closed", Record.Closed);
    Field("opened", Record.Opened);
    Field("summaries", Record.Summaries);
    Field("watched", Record.Watched);
    Field("wrappers", Record.Wrappers);
    Field("asked", Record.Asked);
  }
};

template <> struct Fields<Interface> {
  static void visit(auto &Record, auto Field) {
    Field("entries", Record.Entries);
    Field("wanted", Record.Wanted);
    Field("calls", Record.Calls);
    Field("summaries", Record.Summaries);
    Field("unaccounted", Record.Unaccounted);
    Field("handedOut", Record.HandedOut);
  }
};

template <> struct Fields<LargestBlock> {
  static void visit(auto &Record, auto Field) {
    Field("kernel", Record.Kernel);
    Field("threads", Record.Threads);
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
    Field("largestBlocks", Record.LargestBlocks);
    Field("lacks", Record.Lacks);
    Field("suppressions", Record.Suppressions);
    Field("filtered", Record.IsFiltered);
    Field("offered", Record.Offered, Added());
    Field("linked", Record.IsLinked, Added());
    Field("switches", Record.Switches, Added());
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
    Field("unreadFiles", Record.UnreadFiles);
    Field("clang", Record.IsClang);
    Field("variant", Record.Variant);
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
    Field("guessed", Record.Guessed, Added());
  }
};

template <> struct Fields<IncludedFile> {
  static void visit(auto &Record, auto Field) {
    Field("units", Record.Units);
    Field("includers", Record.Includers);
  }
};

} // namespace cudatidy

#endif
