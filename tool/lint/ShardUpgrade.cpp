// Version 1 keeps the launches of a unit in an object, by kernel, and their
// records as arrays. Each function here names the fields of one such record, or
// gives null if it is none. The numbers and names are those of the two formats,
// and do not follow the structs.

#include "tool/lint/ShardUpgrade.h"

namespace cudatidy::version1 {

using llvm::json::Array;
using llvm::json::Object;
using llvm::json::Value;
using Items = llvm::ArrayRef<Value>;
using Upgrade = Value (*)(const Value &);

constexpr int64_t LaunchFormat = 2;
constexpr int64_t SymbolTerm = 1;
constexpr int64_t SumTerm = 2;

static Value same(const Value &Old) { return Old; }

namespace {
struct Field {
  llvm::StringLiteral Name;
  Upgrade Convert = same;
};
} // namespace

static Items itemsOf(const Value &Old) {
  const Array *List = Old.getAsArray();
  return List ? Items(List->data(), List->size()) : Items();
}

static Value named(Items Old, std::initializer_list<Field> Fields) {
  if (Old.size() != Fields.size())
    return nullptr;
  Object Record;
  for (const auto &[Item, Each] : llvm::zip_equal(Old, Fields))
    Record[Each.Name] = Each.Convert(Item);
  return Record;
}

template <Upgrade Convert> static Value each(const Value &Old) {
  if (!Old.getAsArray())
    return nullptr;
  return Array(llvm::map_range(itemsOf(Old), Convert));
}

static Value flag(const Value &Old) {
  return Old == 0 || Old == 1 ? Value(Old == 1) : nullptr;
}

static Value place(const Value &Old) {
  return named(itemsOf(Old), {{"file"}, {"offset"}});
}

static Value symbol(Items Old) {
  return named(Old, {{"kind"},
                     {"name"},
                     {"where", place},
                     {"lowest"},
                     {"highest"},
                     {"sources"},
                     {"storage"},
                     {"alignment"},
                     {"elementBytes"},
                     {"bytes"}});
}

/// `[kind, fields of a symbol...]`, `[kind, [operands...]]` or
/// `[kind, constant, [coefficient, operand]...]`.
static Value term(const Value &Old) {
  const Items Parts = itemsOf(Old);
  if (Parts.size() < 2)
    return nullptr;
  Object New{{"kind", Parts[0]},
             {"operands", Array()},
             {"constant", 0},
             {"coefficients", Array()},
             {"symbol", nullptr}};
  if (Parts[0] == SymbolTerm) {
    New["symbol"] = symbol(Parts.drop_front());
    return New.getObject("symbol") ? Value(std::move(New)) : nullptr;
  }
  if (Parts[0].getAsInteger() > SumTerm) {
    New["operands"] = Parts[1];
    return New;
  }
  New["constant"] = Parts[1];
  for (const Items Summand : llvm::map_range(Parts.drop_front(2), itemsOf)) {
    if (Summand.size() != 2)
      return nullptr;
    New.getArray("coefficients")->push_back(Summand[0]);
    New.getArray("operands")->push_back(Summand[1]);
  }
  return New;
}

static Value widening(const Value &Old) {
  return named(itemsOf(Old), {{"where", place},
                              {"fromBytes"},
                              {"toAlignment"},
                              {"givesType", flag},
                              {"toType"}});
}

/// `[offset, value, casts...]`.
static Value scalar(const Value &Old) {
  const Items Parts = itemsOf(Old);
  if (Parts.size() < 2)
    return nullptr;
  return Object{{"offset", Parts[0]},
                {"value", Parts[1]},
                {"casts", each<widening>(Array(Parts.drop_front(2)))}};
}

static Value loop(const Value &Old) {
  return named(itemsOf(Old), {{"counter"}, {"continues"}});
}

static Value transfer(const Value &Old) {
  return named(itemsOf(Old),
               {{"stores", flag}, {"address"}, {"bytes"}, {"guard"}});
}

static Value writtenShape(const Value &Old) {
  return named(itemsOf(Old),
               {{"begin", place}, {"end", place}, {"isDim3", flag}});
}

static Value launch(const Value &Old) {
  return named(itemsOf(Old), {{"where", place},
                              {"grid"},
                              {"block"},
                              {"sharedBytes"},
                              {"guard"},
                              {"arguments", each<each<scalar>>},
                              {"loops", each<loop>},
                              {"transfers", each<transfer>},
                              {"roundedDown"},
                              {"sharedBuffers"},
                              {"writtenGrid", writtenShape},
                              {"writtenBlock", writtenShape}});
}

/// `{kernel: [format, terms, launches]...}`.
static Value summaries(const Object *Old) {
  if (!Old)
    return nullptr;
  Array New;
  for (const auto &[Kernel, Document] : *Old) {
    const Items Parts = itemsOf(Document);
    if (Parts.size() != 3 || Parts[0] != LaunchFormat)
      return nullptr;
    New.push_back(Object{{"kernel", Kernel.str()},
                         {"terms", each<term>(Parts[1])},
                         {"launches", each<launch>(Parts[2])}});
  }
  // An object has no order, but a key of the cache must have one.
  llvm::sort(New, [](const Value &Left, const Value &Right) {
    return Left.getAsObject()->getString("kernel") <
           Right.getAsObject()->getString("kernel");
  });
  return New;
}

/// The records in the list \p Name of \p Owner.
static std::vector<Object *> recordsIn(Object &Owner, llvm::StringRef Name) {
  std::vector<Object *> Records;
  if (Array *List = Owner.getArray(Name))
    for (Value &Each : *List)
      if (Object *Record = Each.getAsObject())
        Records.push_back(Record);
  return Records;
}

} // namespace cudatidy::version1

namespace cudatidy {

void upgradeShardFromVersion1(llvm::json::Object &Members) {
  using llvm::json::Array;
  using version1::recordsIn;
  Members["included"] = Members["roots"] = Array();
  Members["whole"] = false;
  for (llvm::json::Object *Result : recordsIn(Members, "results")) {
    (*Result)["launches"] = version1::summaries(Result->getObject("launches"));
    for (const char *Name : {"largestBlocks", "lacks", "suppressions"})
      (*Result)[Name] = Array();
    (*Result)["filtered"] = false;
    for (llvm::json::Object *Found : recordsIn(*Result, "findings"))
      (*Found)["sites"] = Array();
  }
  for (llvm::json::Object *Source : recordsIn(Members, "units"))
    if (llvm::json::Object *Flags = Source->getObject("flags")) {
      (*Flags)["unreadFiles"] = Array();
      (*Flags)["clang"] = false;
      (*Flags)["variant"] = "";
    }
}

} // namespace cudatidy
