#include "runtime-validate/gpu/Tasks.h"
#include "runtime-validate/gpu/Workspace.h"
#include "runtime-validate/support/Text.h"
#include <cinttypes>

namespace cudatidy::runtime {
namespace {

/// How often the original must repeat its result before a fix is called wrong.
constexpr unsigned RepeatsBeforeBlame = 5;
/// A case that takes longer is run once, unless the results differ.
constexpr double SlowLaunchSeconds = 0.025;

/// Whether the leading half of the digits agree, at the scale of the array.
bool isRounding(ElementType Type, const Mismatch &Found) {
  double Error = decodeElement(ElementType::Double, Found.LargestError);
  double Scale = decodeElement(Type, Found.LargestValue);
  return isFloating(Type) &&
         Error <= std::ldexp(Scale, -(layoutOf(Type).FractionBits / 2 + 1));
}

/// Runs programs in `Actual`, and holds in `Expected` what they should leave.
class Comparison {
public:
  Comparison(Device &Gpu, const Job &Work)
      : Gpu(Gpu), Work(Work), Actual(Gpu, Work), Expected(Gpu, Work) {}

  /// Faults if \p Code writes outside its buffers.
  Reply run(const Program &Code, Inputs Values, Padding Around) {
    Actual.fillData(Values);
    Actual.fillGuards(Around);
    Expected.fillGuards(Around);
    double Seconds = Workspace::Launcher(Actual, Code).run();
    if (Code.IsOriginal)
      LaunchSeconds = Seconds;
    for (size_t I = 0; I < Work.Buffers.size(); ++I)
      if (std::optional<int64_t> Index = firstStray(I))
        return Reply::of(
            faultOf(Code),
            format("writes %s[%" PRId64 "], outside its %s", name(I), *Index,
                   counted(Actual.buffers()[I].Data.Count, "element").c_str()));
    return {};
  }

  /// Also faults if \p Code drops the end of an output. One filling might by
  /// chance hold what is then written, so there are two.
  Reply probe(const Program &Code) {
    std::vector<unsigned> Unchanged(Work.Buffers.size());
    for (Inputs Values : {Inputs::Mixed, Inputs::Positive}) {
      Expected.fillData(Values);
      if (Reply Ran = run(Code, Values, Padding::Positive);
          Ran.Found != Outcome::Equal)
        return Ran;
      for (size_t I = 0; I < Work.Buffers.size(); ++I) {
        const Span &Output = Actual.buffers()[I].Data;
        uint64_t Last = Output.Count - 1;
        if (Work.Buffers[I].WrittenToEnd && Output.Count > 0 &&
            Gpu.element(Output, Last) ==
                Gpu.element(Expected.buffers()[I].Data, Last) &&
            ++Unchanged[I] == 2)
          return Reply::of(faultOf(Code), format("never writes %s[%" PRIu64 "]",
                                                 name(I), Last));
      }
    }
    return {};
  }

  Reply compare(Inputs Values) {
    const Program &Original = Work.Programs[0];
    bool Mixed = Values == Inputs::Mixed;
    Padding First = Mixed ? Padding::Negative : Padding::Positive;
    Padding Second = Mixed ? Padding::Positive : Padding::Negative;
    Expected.fillData(Values);
    if (Reply Ran = run(Original, Values, First); Ran.Found != Outcome::Equal)
      return Ran;
    bool Wrote = differences().Found != Outcome::Equal;
    Expected.copyDataFrom(Actual);

    Reply Answer = repeatOriginal(Values, Second,
                                  LaunchSeconds > SlowLaunchSeconds ? 0 : 1);
    if (Answer.Found == Outcome::Equal)
      Answer = judgeCandidate(Values, Second);
    Answer.Wrote = Wrote;
    Answer.LaunchSeconds = LaunchSeconds;
    return Answer;
  }

private:
  const char *name(size_t Index) const {
    return Work.Buffers[Index].Name.c_str();
  }

  std::optional<int64_t> firstStray(size_t Index) {
    const PlacedBuffer &Wanted = Expected.buffers()[Index];
    const PlacedBuffer &Got = Actual.buffers()[Index];
    if (Mismatch Past = Gpu.compare(Wanted.After, Got.After); Past.Count > 0)
      return Got.Data.Count + Past.First;
    if (Mismatch Ahead = Gpu.compare(Wanted.Before, Got.Before);
        Ahead.Count > 0)
      return Ahead.First - Got.Before.Count;
    return std::nullopt;
  }

  /// Equal, Close or Differs, for the buffer that is furthest off.
  Reply differences() {
    Reply Worst;
    for (size_t I = 0; I < Work.Buffers.size(); ++I) {
      const Span &Wanted = Expected.buffers()[I].Data;
      const Span &Got = Actual.buffers()[I].Data;
      Mismatch Found = Gpu.compare(Wanted, Got);
      if (Found.Count == 0)
        continue;
      auto ValueIn = [&](const Span &Array) {
        return decodeElement(Array.Type, Gpu.element(Array, Found.First));
      };
      int Digits = layoutOf(Got.Type).Bytes == 8 ? 17 : 10;
      Worst = Reply::of(
          isRounding(Got.Type, Found) ? Outcome::Close : Outcome::Differs,
          format("%s[%llu] is %.*g, was %.*g; %llu of %" PRIu64
                 " elements differ, by up to %llu%s",
                 name(I), Found.First, Digits, ValueIn(Got), Digits,
                 ValueIn(Wanted), Found.Count, Got.Count, Found.MostUlps,
                 isFloating(Got.Type) ? " ULP" : ""));
      if (Worst.Found == Outcome::Differs)
        break;
    }
    return Worst;
  }

  Reply repeatOriginal(Inputs Values, Padding Around, unsigned Times) {
    while (Times-- > 0) {
      Reply Again = run(Work.Programs[0], Values, Around);
      if (Again.Found != Outcome::Equal)
        return Again;
      Again = differences();
      if (Again.Found == Outcome::Differs ||
          (Again.Found == Outcome::Close && !Work.MayRound))
        return Reply::of(Outcome::Unrepeatable, Again.Detail);
    }
    return {};
  }

  Reply judgeCandidate(Inputs Values, Padding Around) {
    Reply Answer = run(Work.Programs[1], Values, Around);
    if (Answer.Found != Outcome::Equal)
      return Answer;
    Answer = differences();
    if (Answer.Found == Outcome::Equal ||
        (Answer.Found == Outcome::Close && Work.MayRound))
      return Answer;
    if (Answer.Found == Outcome::Close && Work.Unordered)
      return Reply::of(Outcome::Unrepeatable, Answer.Detail);
    Reply Again = repeatOriginal(Values, Around, RepeatsBeforeBlame);
    return Again.Found == Outcome::Equal
               ? Reply::of(Outcome::Differs, Answer.Detail)
               : Again;
  }

  Device &Gpu;
  const Job &Work;
  Workspace Actual;
  Workspace Expected;
  double LaunchSeconds = 0;
};

bool isConclusive(const Reply &Answer) {
  return Answer.Found != Outcome::Equal && Answer.Found != Outcome::Close &&
         Answer.Found != Outcome::Unrepeatable;
}

} // namespace

Reply comparePrograms(Device &Gpu, const Job &Work) {
  Comparison Both(Gpu, Work);
  Reply First = Both.compare(Inputs::Mixed);
  if (isConclusive(First) || !Work.RecordingPath.empty() ||
      First.LaunchSeconds > SlowLaunchSeconds)
    return First;
  Reply Second = Both.compare(Inputs::Positive);
  Second.Wrote = First.Wrote = First.Wrote || Second.Wrote;
  return isConclusive(Second) || Second.Found > First.Found ? Second : First;
}

Reply probeProgram(Device &Gpu, const Job &Work) {
  return Comparison(Gpu, Work).probe(Work.Programs[0]);
}

Reply sanitizeProgram(Device &Gpu, const Job &Work) {
  Workspace Memory(Gpu, Work);
  Memory.fillData(Inputs::Mixed);
  Workspace::Launcher(Memory, Work.Programs[0]).run();
  return {};
}

} // namespace cudatidy::runtime
