#include "runtime-validate/support/Arguments.h"
#include "runtime-validate/support/Text.h"

namespace cudatidy::runtime {

bool Arguments::flag(std::string_view Name) {
  bool Matches = Words[Next] == Name;
  Next += Matches;
  return Matches;
}

bool Arguments::text(std::string_view Name, std::string &Value) {
  std::string_view Word = Words[Next];
  if (flag(Name)) {
    Value = more() ? take() : "";
  } else if (consumePrefix(Word, Name) && consumePrefix(Word, "=")) {
    Value = Word;
    ++Next;
  } else {
    return false;
  }
  if (Value.empty())
    Mistake = Failure{"'" + std::string(Name) + "' needs a value"};
  return true;
}

bool Arguments::list(std::string_view Name, std::vector<std::string> &Values) {
  std::string Joined;
  if (!text(Name, Joined))
    return false;
  for (std::string &Value : split(Joined, ','))
    Values.push_back(std::move(Value));
  return true;
}

bool Arguments::number(std::string_view Name, uint64_t &Value) {
  std::string Text;
  if (!text(Name, Text))
    return false;
  if (Mistake)
    return true;
  // Without a unit, npos + 1 wraps to 0.
  size_t Power = std::string_view("KMG").find(Text.back()) + 1;
  std::optional<int64_t> Count =
      parseInteger(Text.substr(0, Text.size() - (Power > 0)));
  if (Count && *Count > 0 && *Count <= INT64_MAX >> (10 * Power))
    Value = *Count << (10 * Power);
  else
    Mistake = Failure{"'" + std::string(Name) +
                      "' needs a positive number, not '" + Text + "'"};
  return true;
}

Command Arguments::takeAll() {
  Command Rest;
  while (more())
    Rest.push_back(take());
  return Rest;
}

void Arguments::rejectNext() {
  Mistake = Failure{"unknown argument '" + take() + "'"};
}

} // namespace cudatidy::runtime
