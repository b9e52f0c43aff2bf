#include "runtime-validate/judge/Trial.h"
#include "runtime-validate/gpu/Statistics.h"
#include "runtime-validate/support/Text.h"
#include <algorithm>

namespace cudatidy::runtime {
namespace {

constexpr size_t OriginalVersion = 0;
/// After so many, the original is spared the inputs that are likely to fail.
constexpr size_t MaxOriginalFaults = 2;
/// After a launch as long as this, larger made-up sizes are left out.
constexpr double LongLaunchMicroseconds = 2000;
/// Timing takes some 60 launches. A made-up size whose launch is longer than
/// this is only compared, if a smaller one was timed.
constexpr double LongestTimedSeconds = 0.025;

/// The sanitizer makes a launch up to a hundred times as long.
constexpr double LongestSanitizedSeconds = 0.003;

bool agrees(Outcome Found) {
  return Found == Outcome::Equal || Found == Outcome::Close;
}

class Trial {
public:
  Trial(const Bench &Place, const KernelPlan &Kernel,
        const std::vector<Program> &Programs, KernelResult &Found)
      : Place(Place), Kernel(Kernel), Programs(Programs), Found(Found),
        Candidate(std::min<size_t>(1, Programs.size() - 1)) {}

  size_t run() {
    if (Kernel.Goal == Purpose::Warning)
      confirmWarning();
    else if (!compareCases())
      return Candidate;
    else if (Shown)
      judgeRepair();
    else if (hasEvidence() && chooseVariant())
      judgeSpeed();
    if (Kernel.Goal == Purpose::Repair && Found.Reason.empty())
      Found.Reason = "no input shows what it mends";
    if (Unmended && Found.Judged != Verdict::Wrong)
      Found.Reason += (Found.Reason.empty() ? "" : "; ") + *Unmended;
    if (Kernel.Goal != Purpose::Warning && Found.Judged != Verdict::Wrong)
      listUntried();
    return Candidate;
  }

private:
  Reply ask(Task Wanted, const Case &Input, const std::vector<size_t> &Versions,
            bool Cold = true) {
    Job Work{Wanted, Place.Helpers, Input.IsRecorded ? Place.RecordingPath : "",
             Input.Buffers};
    for (size_t Index : Versions) {
      Program &Code = Work.Programs.emplace_back(Programs[Index]);
      Code.Call = Input.Calls[Index];
      Code.IsOriginal = Index == OriginalVersion;
    }
    Work.MayRound = Kernel.MayRound;
    Work.Unordered = Kernel.Unordered;
    Work.ColdCache = Cold;
    Reply Answer =
        (Wanted == Task::Sanitize ? *Place.Sanitizer : Place.Gpu).perform(Work);
    Crashes += Answer.Spent && Answer.Found == Outcome::OriginalFaults;
    return Answer;
  }

  void conclude(Verdict Judged, std::string Reason) {
    Found.Judged = Judged;
    Found.Reason = std::move(Reason);
  }

  /// Finds the reads outside a buffer that leave no trace in the results.
  Reply sanitize(const Case &Input, size_t Index) {
    if (!Place.Sanitizer || Input.Role == CaseRole::Time || TooSlowToSanitize)
      return {};
    Reply Answer = ask(Task::Sanitize, Input, {Index});
    TooSlowToSanitize = Answer.TimedOut;
    if (Answer.Found == Outcome::NotRun || Answer.TimedOut)
      return {};
    Found.Sanitized = true;
    return Answer;
  }

  Reply probe(const Case &Input, size_t Index) {
    Reply Answer = ask(Task::Probe, Input, {Index});
    return agrees(Answer.Found) ? sanitize(Input, Index) : Answer;
  }

  Reply compare(const Case &Input) {
    Reply Answer = ask(Task::Compare, Input, {OriginalVersion, Candidate});
    if (!agrees(Answer.Found) || Answer.LaunchSeconds > LongestSanitizedSeconds)
      return Answer;
    if (Reply Strict = sanitize(Input, Candidate); !agrees(Strict.Found)) {
      Reply Before = sanitize(Input, OriginalVersion);
      return agrees(Before.Found) ? Strict : Before;
    }
    return Answer;
  }

  /// On a witness, the original's result is no reference. The candidate only
  /// has to run cleanly.
  Reply tryWitness(const Case &Input) {
    const bool IsShown = Faults >= MaxOriginalFaults || (Shown && Observed);
    // A check on the host leaves the candidate nothing to run.
    if (Input.Refused.value_or(false)) {
      Reply Alone =
          IsShown ? Reply::of(Outcome::Clean) : probe(Input, OriginalVersion);
      if (Alone.Found == Outcome::OriginalFaults && !Alone.TimedOut)
        return noteRepair(Input, Alone);
      return agrees(Alone.Found) ? Reply::of(Outcome::Clean) : Alone;
    }
    if (IsShown) {
      Reply Alone = probe(Input, Candidate);
      return agrees(Alone.Found) ? Reply::of(Outcome::Clean) : Alone;
    }
    Reply Answer = compare(Input);
    if (Answer.Found == Outcome::Faults || Answer.Found == Outcome::NotRun ||
        Answer.TimedOut)
      return Answer;
    if (Answer.Found != Outcome::OriginalFaults) {
      if (Reply Alone = probe(Input, OriginalVersion);
          Alone.Found == Outcome::OriginalFaults)
        Answer = Alone;
      else if (agrees(Answer.Found))
        return Answer;
    }
    Reply Repaired = probe(Input, Candidate);
    return agrees(Repaired.Found) ? noteRepair(Input, Answer) : Repaired;
  }

  /// A repair need not mend a fault that no warning is about.
  Reply excuseOldFault(const Case &Input, const Reply &Answer) {
    if (Answer.Found != Outcome::Faults || !Answer.Spent || !Input.Speculative)
      return Answer;
    Reply Before = probe(Input, OriginalVersion);
    if (Before.Found != Outcome::OriginalFaults ||
        Before.Detail != Answer.Detail)
      return Answer;
    Unmended =
        "both versions fail at " + Input.Label + " (" + Answer.Detail + ")";
    return Reply::of(Outcome::OriginalFaults,
                     "both versions fail: " + Answer.Detail);
  }

  /// For an input on which the candidate ran cleanly, and the original did not.
  Reply noteRepair(const Case &Input, const Reply &Failed) {
    std::string How = "the original fails: ";
    if (Failed.Found == Outcome::Differs)
      How = "the repair completes the result: ";
    else if (Failed.Found == Outcome::Unrepeatable)
      How = "the original reads past its data: ";
    if (!Shown)
      Shown = "at " + Input.Label + ", " + How + Failed.Detail;
    return Reply::of(Outcome::OriginalFaults, Failed.Detail);
  }

  /// A repair may also mend an input that was not expected to fail.
  Reply tryOrdinary(const Case &Input) {
    Reply Answer = compare(Input);
    if (Answer.Found == Outcome::OriginalFaults && !Answer.TimedOut &&
        Kernel.Goal == Purpose::Repair && !Shown &&
        agrees(probe(Input, Candidate).Found))
      return noteRepair(Input, Answer);
    return Answer;
  }

  /// False once the candidate is found wrong.
  bool compareCase(const Case &Input) {
    bool Witness = Input.Role == CaseRole::Witness;
    Reply Answer =
        Witness ? excuseOldFault(Input, tryWitness(Input)) : tryOrdinary(Input);
    Found.Cases.push_back({Input.Label, Answer.Found, Answer.Detail});
    LaunchSeconds = Answer.LaunchSeconds;
    Hung |= Answer.TimedOut;

    Faults += Answer.Found == Outcome::OriginalFaults;
    Observed |= agrees(Answer.Found) && Answer.Wrote;
    if (Answer.Found != Outcome::Differs && Answer.Found != Outcome::Faults)
      return true;
    conclude(Verdict::Wrong, "at " + Input.Label + ": " + Answer.Detail);
    return false;
  }

  /// Each crash of the original costs a new process.
  bool isWorthTrying(const Case &Input) const {
    if (Input.IsRecorded)
      return true;
    if (Hung || Input.Role == CaseRole::Time)
      return false;
    if (Input.Role == CaseRole::Witness)
      return !Input.Speculative || !Unmended;
    return Crashes < (Input.Speculative ? MaxOriginalFaults
                      : Observed        ? 3 * MaxOriginalFaults
                                        : MaxOriginalFaults + 1);
  }

  void listUntried() {
    for (const Case &Input : Kernel.Cases) {
      if (std::any_of(
              Found.Cases.begin(), Found.Cases.end(),
              [&](const CaseResult &Ran) { return Ran.Label == Input.Label; }))
        continue;
      const char *Why = "the original has crashed on other inputs";
      if (Hung)
        Why = "the original has hung on another input";
      else if (Input.Role == CaseRole::Witness)
        Why = "both versions fail on another input of this kind";
      else if (Input.Role == CaseRole::Time)
        Why = Found.Timings.empty()
                  ? "nothing was timed"
                  : "a smaller size already takes long enough";
      Found.Cases.push_back({Input.Label, Outcome::NotRun, Why});
    }
  }

  /// All but the timed cases, whose comparison goes with their timing.
  bool compareCases() {
    Found.Cases.clear();
    Faults = Crashes = 0;
    for (const Case &Input : Kernel.Cases)
      if (isWorthTrying(Input) && !compareCase(Input))
        return false;
    return Observed || seekValidInput();
  }

  /// A kernel that needs whole tiles may work on none but the timed sizes.
  bool seekValidInput() {
    size_t Limit = Crashes + MaxOriginalFaults;
    for (const Case *Input : timedCases()) {
      if (Observed || Hung || Crashes >= Limit || Input->IsRecorded ||
          LaunchSeconds > LongestTimedSeconds)
        break;
      if (!compareCase(*Input))
        return false;
      // It is compared again when it is timed.
      if (Observed)
        Found.Cases.pop_back();
    }
    return true;
  }

  const CaseResult *firstCase(Outcome Wanted) const {
    auto Match = std::find_if(
        Found.Cases.begin(), Found.Cases.end(),
        [&](const CaseResult &Ran) { return Ran.Found == Wanted; });
    return Match == Found.Cases.end() ? nullptr : &*Match;
  }

  /// Whether the comparisons saw enough to call the results equal.
  bool hasEvidence() {
    if (Observed)
      return true;
    auto Cite = [](const CaseResult *Ran) {
      return " at " + Ran->Label + " (" + Ran->Detail + ")";
    };
    if (const CaseResult *Ran = firstCase(Outcome::Unrepeatable))
      conclude(Verdict::Inconclusive,
               "the original does not repeat its own result" + Cite(Ran));
    else if (const CaseResult *Ran = firstCase(Outcome::OriginalFaults))
      conclude(Verdict::NotValidated, "the original fails" + Cite(Ran));
    else if (const CaseResult *Ran = firstCase(Outcome::NotRun))
      conclude(Verdict::NotValidated, "it could not be run" + Cite(Ran));
    else
      conclude(Verdict::NotValidated,
               "the original wrote nothing on these inputs; give others with "
               "--inputs or --recording");
    return false;
  }

  void confirmWarning() {
    conclude(Verdict::Inconclusive, "the original ran cleanly on the witness");
    for (const Case &Input : Kernel.Cases) {
      Reply Answer = probe(Input, OriginalVersion);
      Found.Cases.push_back({Input.Label, Answer.Found, Answer.Detail});
      if (Answer.Found == Outcome::NotRun)
        conclude(Verdict::NotValidated, Answer.Detail);
      if (Answer.Found == Outcome::OriginalFaults)
        return conclude(Verdict::Confirmed,
                        "at " + Input.Label + ": " + Answer.Detail);
    }
  }

  void judgeRepair() {
    // Some kernels fail on every input, and leave nothing to keep unchanged.
    if (!Observed && Faults >= MaxOriginalFaults && !firstCase(Outcome::NotRun))
      conclude(Verdict::Repaired,
               *Shown + "; it works on no input that was tried");
    else if (hasEvidence() && measure())
      conclude(Verdict::Repaired, *Shown);
  }

  std::vector<const Case *> timedCases() const {
    std::vector<const Case *> Timed;
    for (const Case &Input : Kernel.Cases)
      if (Input.Role == CaseRole::Time && Place.Timed)
        Timed.push_back(&Input);
    return Timed;
  }

  /// Compares and times from small to large. False if the candidate is wrong.
  bool measure() {
    Found.Timings.clear();
    bool TooLong = false;
    for (const Case *Input : timedCases()) {
      if (!Input->IsRecorded) {
        if (TooLong || Hung)
          continue;
        if (!compareCase(*Input))
          return false;
        TooLong = LaunchSeconds > LongestTimedSeconds && !Found.Timings.empty();
        if (TooLong)
          continue;
      }

      auto Compared = std::find_if(
          Found.Cases.rbegin(), Found.Cases.rend(),
          [&](const CaseResult &Ran) { return Ran.Label == Input->Label; });
      if (!agrees(Compared->Found) && Compared->Found != Outcome::Unrepeatable)
        continue;
      Reply Cold = ask(Task::Time, *Input, {OriginalVersion, Candidate});
      Reply Warm = Cold.Measured ? ask(Task::Time, *Input,
                                       {OriginalVersion, Candidate}, false)
                                 : Cold;
      if (!Warm.Measured) {
        Found.Cases.push_back(
            {Input->Label + ", timed", Outcome::NotRun, Warm.Detail});
        continue;
      }
      Found.Timings.push_back(
          {Input->Label, Input->Traffic, *Cold.Measured, *Warm.Measured});
      Deciding = Input;
      TooLong = Cold.Measured->BeforeMicroseconds > LongLaunchMicroseconds;
    }
    return true;
  }

  VariantResult variant(const Speedup &Cold) const {
    const Version &Code = Kernel.Versions[Candidate];
    return {Code.Label, Code.Fingerprint, Cold};
  }

  /// Measures the first variant, and then any other that clearly beats it. The
  /// reported figures are thus never those that made the choice.
  bool chooseVariant() {
    if (!measure())
      return false;
    if (Programs.size() == 2 || Found.Timings.empty())
      return true;
    size_t Best = Candidate;
    Speedup Leader = Found.Timings.back().Cold;
    Found.Variants.push_back(variant(Leader));
    for (Candidate = Best + 1; Candidate < Programs.size(); ++Candidate) {
      if (!compareCase(*Deciding))
        return false;
      Found.Cases.pop_back();
      Reply Timed = ask(Task::Time, *Deciding, {OriginalVersion, Candidate});
      if (!Timed.Measured)
        continue;
      Found.Variants.push_back(variant(*Timed.Measured));
      if (isClearlyFaster(*Timed.Measured, Leader)) {
        Best = Candidate;
        Leader = *Timed.Measured;
      }
    }
    Candidate = Best;
    return Best == 1 || (compareCases() && measure());
  }

  void judgeSpeed() {
    if (!Place.Timed)
      return conclude(Verdict::Equal, "");
    if (Found.Timings.empty()) {
      const CaseResult *Ran = firstCase(Outcome::NotRun);
      return conclude(Verdict::Inconclusive,
                      "results are equal, but no size could be timed" +
                          (Ran ? " (" + Ran->Detail + ")" : ""));
    }
    const Timing &Last = Found.Timings.back();
    conclude(judgeSpeedup(Last.Cold), "");
    if (Found.Judged == Verdict::Inconclusive)
      Found.Reason = "the times vary too much; is the GPU shared?";
    else if (Found.Judged == Verdict::Faster &&
             judgeSpeedup(Last.Warm) == Verdict::Slower)
      conclude(Verdict::Inconclusive,
               "faster with a cold cache, but slower with a warm one");
  }

  const Bench &Place;
  const KernelPlan &Kernel;
  const std::vector<Program> &Programs;
  KernelResult &Found;
  size_t Candidate;
  size_t Faults = 0;
  /// Those among the faults of the original that ended the worker.
  size_t Crashes = 0;

  /// The original did not end on a made-up input, so it gets no more of them.
  bool Hung = false;
  bool TooSlowToSanitize = false;
  /// Of the original, in the case that was compared last.
  double LaunchSeconds = 0;

  /// Some case had equal results that the original really wrote.
  bool Observed = false;
  /// How the original failed on a witness.
  std::optional<std::string> Shown;
  std::optional<std::string> Unmended;
  const Case *Deciding = nullptr;
};

} // namespace

size_t tryKernel(const Bench &Place, const KernelPlan &Kernel,
                 const std::vector<Program> &Programs, KernelResult &Found) {
  double Start = secondsNow();
  size_t Judged = Trial(Place, Kernel, Programs, Found).run();
  Found.Seconds = secondsNow() - Start;
  return Judged;
}

} // namespace cudatidy::runtime
