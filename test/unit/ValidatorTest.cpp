#include "analysis/domain/IntervalEvaluator.h"
#include "analysis/domain/Valuation.h"
#include "runtime-validate/compile/Resources.h"
#include "runtime-validate/format/Formula.h"
#include "runtime-validate/gpu/Statistics.h"
#include "runtime-validate/judge/Trial.h"
#include "tool/validate/plan/Replays.h"
#include <gtest/gtest.h>
#include <random>

namespace cudatidy::runtime {
namespace {

/// Answers as a device would on which the kernel behaves as \p Script says.
class ScriptedWorker : public Worker {
public:
  explicit ScriptedWorker(std::function<Reply(const Job &)> Script)
      : Script(std::move(Script)) {}
  Reply perform(const Job &Work) override { return Script(Work); }

private:
  std::function<Reply(const Job &)> Script;
};

/// Equal results, and the candidate \p Ratio times as fast.
Reply equalAt(double Ratio) {
  Reply Answer;
  Answer.Wrote = true;
  Answer.Measured =
      Speedup{Ratio, Ratio - 0.001, Ratio + 0.001, 100, 100 / Ratio};
  return Answer;
}

/// The first axis of a job's grid tells which case it is for.
CaseRole roleOf(const Job &Work) {
  return static_cast<CaseRole>(Work.Programs[0].Call.Grid[0]);
}

KernelResult judge(Purpose Goal, size_t Versions,
                   const std::function<Reply(const Job &)> &Script,
                   bool Speculative = false, bool Refused = false) {
  KernelPlan Kernel;
  Kernel.Goal = Goal;
  std::vector<Program> Programs;
  for (size_t I = 0; I < Versions; ++I) {
    Kernel.Versions.push_back({std::to_string(I)});
    Programs.push_back({"", std::to_string(I)});
  }
  for (CaseRole Role : {CaseRole::Compare, CaseRole::Witness, CaseRole::Time})
    if (Role != CaseRole::Witness || Goal != Purpose::Optimization)
      Kernel.Cases.push_back(
          {nameOf(Role),
           Role,
           0,
           {},
           std::vector(Versions, KernelCall{{static_cast<uint32_t>(Role)}}),
           Speculative,
           Refused});
  ScriptedWorker Gpu(Script);
  KernelResult Found;
  Found.Variant = std::to_string(tryKernel({Gpu}, Kernel, Programs, Found));
  return Found;
}

Verdict verdictIfAlways(const Reply &Answer) {
  return judge(Purpose::Optimization, 2, [&](const Job &) { return Answer; })
      .Judged;
}

TEST(Trial, NeedsEqualResultsThatTheOriginalWrote) {
  EXPECT_EQ(verdictIfAlways(equalAt(1.3)), Verdict::Faster);
  EXPECT_EQ(verdictIfAlways(equalAt(1.01)), Verdict::NoGain);
  EXPECT_EQ(verdictIfAlways(equalAt(0.9)), Verdict::Slower);
  EXPECT_EQ(verdictIfAlways(Reply::of(Outcome::Equal)), Verdict::NotValidated);
  EXPECT_EQ(verdictIfAlways(Reply::of(Outcome::Differs)), Verdict::Wrong);
  EXPECT_EQ(verdictIfAlways(Reply::of(Outcome::Faults)), Verdict::Wrong);
  EXPECT_EQ(verdictIfAlways(Reply::of(Outcome::OriginalFaults)),
            Verdict::NotValidated);
  EXPECT_EQ(verdictIfAlways(Reply::of(Outcome::NotRun)), Verdict::NotValidated);
  EXPECT_EQ(verdictIfAlways(Reply::of(Outcome::Unrepeatable)),
            Verdict::Inconclusive);
}

TEST(Trial, ComparesTheLargestSizeToo) {
  EXPECT_EQ(judge(Purpose::Optimization, 2,
                  [](const Job &Work) {
                    return roleOf(Work) == CaseRole::Time &&
                                   Work.Wanted == Task::Compare
                               ? Reply::of(Outcome::Differs)
                               : equalAt(2);
                  })
                .Judged,
            Verdict::Wrong);
}

TEST(Trial, ChoosesTheFastestVariantAndChecksIt) {
  auto Script = [](bool Flawed) {
    return [Flawed](const Job &Work) {
      if (Work.Programs.back().Symbol != "2")
        return equalAt(1.2);
      return Flawed && roleOf(Work) == CaseRole::Compare
                 ? Reply::of(Outcome::Differs)
                 : equalAt(1.5);
    };
  };
  KernelResult Found = judge(Purpose::Optimization, 4, Script(false));
  EXPECT_EQ(Found.Variant, "2");
  EXPECT_EQ(Found.Timings.back().Cold.Median, 1.5);
  EXPECT_EQ(judge(Purpose::Optimization, 4, Script(true)).Judged,
            Verdict::Wrong);
}

TEST(Trial, ShowsTheOriginalFailingAndTheRepairNot) {
  auto Script = [](bool Repairs) {
    return [Repairs](const Job &Work) {
      if (roleOf(Work) != CaseRole::Witness)
        return equalAt(1);
      if (Work.Programs[0].IsOriginal)
        return Reply::of(Outcome::OriginalFaults);
      return Reply::of(Repairs ? Outcome::Equal : Outcome::Faults);
    };
  };
  EXPECT_EQ(judge(Purpose::Repair, 2, Script(true)).Judged, Verdict::Repaired);
  EXPECT_EQ(judge(Purpose::Repair, 2, Script(false)).Judged, Verdict::Wrong);
  EXPECT_EQ(judge(Purpose::Warning, 1, Script(false)).Judged,
            Verdict::Confirmed);
  auto Clean = [](const Job &) { return equalAt(1); };
  EXPECT_EQ(judge(Purpose::Repair, 2, Clean).Judged, Verdict::NoGain);
  EXPECT_EQ(judge(Purpose::Warning, 1, Clean).Judged, Verdict::Inconclusive);
}

TEST(Trial, RunsNoRepairOnAnInputThatItsHostRefuses) {
  auto Script = [](const Job &Work) {
    if (roleOf(Work) != CaseRole::Witness)
      return equalAt(1);
    return Reply::of(Work.Programs.back().IsOriginal ? Outcome::OriginalFaults
                                                     : Outcome::Faults);
  };
  EXPECT_EQ(judge(Purpose::Repair, 2, Script, false, true).Judged,
            Verdict::Repaired);
  EXPECT_EQ(judge(Purpose::Repair, 2, Script).Judged, Verdict::Wrong);
}

TEST(Trial, ExcusesOnlyAnOldCrashThatNoWarningNames) {
  auto Script = [](const char *Later) {
    return [Later](const Job &Work) {
      if (roleOf(Work) != CaseRole::Witness)
        return equalAt(1);
      Reply Crash = Work.Programs[0].IsOriginal
                        ? Reply::of(Outcome::OriginalFaults, "misaligned")
                        : Reply::of(Outcome::Faults, Later);
      Crash.Spent = true;
      return Crash;
    };
  };
  KernelResult Found = judge(Purpose::Repair, 2, Script("misaligned"), true);
  EXPECT_EQ(Found.Judged, Verdict::NoGain);
  EXPECT_NE(Found.Reason.find("both versions fail"), std::string::npos);
  EXPECT_EQ(judge(Purpose::Repair, 2, Script("misaligned")).Judged,
            Verdict::Wrong);
  EXPECT_EQ(judge(Purpose::Repair, 2, Script("illegal"), true).Judged,
            Verdict::Wrong);
}

TEST(Trial, ComparesARepairOnTheOnlySizeThatWorks) {
  auto Script = [](Outcome WhenLarge) {
    return [WhenLarge](const Job &Work) {
      if (roleOf(Work) == CaseRole::Time)
        return WhenLarge == Outcome::Equal ? equalAt(1) : Reply::of(WhenLarge);
      return Reply::of(Work.Programs[0].IsOriginal ? Outcome::OriginalFaults
                                                   : Outcome::Equal);
    };
  };
  KernelResult Found = judge(Purpose::Repair, 2, Script(Outcome::Equal));
  EXPECT_EQ(Found.Judged, Verdict::Repaired);
  EXPECT_EQ(Found.Timings.size(), 1U);
  EXPECT_EQ(judge(Purpose::Repair, 2, Script(Outcome::Differs)).Judged,
            Verdict::Wrong);
}

TEST(Trial, GivesUpOnAnOriginalThatHangs) {
  unsigned Jobs = 0;
  KernelResult Found = judge(Purpose::Repair, 2, [&](const Job &) {
    ++Jobs;
    Reply Late = Reply::of(Outcome::OriginalFaults);
    Late.TimedOut = true;
    return Late;
  });
  EXPECT_EQ(Found.Judged, Verdict::NotValidated);
  EXPECT_EQ(Jobs, 1U);
}

TEST(Statistics, AWideIntervalOfAShortLaunchIsNoGain) {
  EXPECT_EQ(judgeSpeedup({1, 0.96, 1.04, 4, 4}), Verdict::NoGain);
  EXPECT_EQ(judgeSpeedup({1, 0.96, 1.04, 40, 40}), Verdict::Inconclusive);
}

TEST(WorkerProcess, BlamesTheRunningKernelForACrashOrAHang) {
  Reply Notice = Reply::of(Outcome::Faults);
  Notice.Final = false;
  for (auto [Ending, Detail] : {std::pair("kill -SEGV $$", "crashed"),
                                std::pair("sleep 60", "still running")}) {
    WorkerProcess Gpu({"sh", "-c",
                       std::string("read job; echo \"$0\"; ") + Ending,
                       std::string(ReplyMark) + toJson(Notice).str()},
                      0.2);
    // The second job finds a new worker.
    for (int Round = 0; Round < 2; ++Round) {
      Reply Answer = Gpu.perform({});
      EXPECT_EQ(Answer.Found, Outcome::Faults);
      EXPECT_NE(Answer.Detail.find(Detail), std::string::npos) << Answer.Detail;
    }
  }
}

TEST(Statistics, TheIntervalHoldsTheTrueRatio) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must repeat.
  std::mt19937 Random(1);
  std::lognormal_distribution<double> Noise(0, 0.1);
  int Missed = 0;
  for (int Round = 0; Round < 2000; ++Round) {
    std::vector<TimedPair> Pairs(MinimumPairs * (1 + Round % 5));
    for (TimedPair &Pair : Pairs)
      Pair = {130 * Noise(Random), 100 * Noise(Random)};
    Speedup Found = estimateSpeedup(Pairs);
    Missed += Found.Low > 1.3 || Found.High < 1.3;
  }
  EXPECT_GT(Missed, 0);
  EXPECT_LE(Missed, 20);
}

TEST(Resources, OccupancyFollowsTheScarcestResource) {
  auto Of = [](uint32_t Registers, uint32_t Shared, uint32_t Threads,
               const char *Architecture) {
    return occupancyOf({Registers, 0, 0, 0, Shared},
                       {{1, 1, 1}, {Threads, 1, 1}}, Architecture);
  };
  EXPECT_EQ(Of(32, 0, 256, "sm_90"), 1.0);
  EXPECT_EQ(Of(33, 0, 256, "sm_90a"), 0.75);
  EXPECT_EQ(Of(32, 48 << 10, 256, "sm_90"), 0.5);
  EXPECT_EQ(Of(16, 0, 32, "sm_80"), 0.5);
  EXPECT_EQ(Of(16, 0, 32, "sm_999"), std::nullopt);
}

Term randomTerm(std::mt19937 &Random, llvm::ArrayRef<Term> Symbols, int Depth) {
  TermPool &Pool = Symbols[0].pool();
  if (Depth == 0)
    return Random() % 3 ? Symbols[Random() % Symbols.size()]
                        : Pool.constant(static_cast<int>(Random() % 9) - 2);
  Term Left = randomTerm(Random, Symbols, Depth - 1);
  Term Right = randomTerm(Random, Symbols, Depth - 1);
  Term Divisor = Pool.constant(1 + Random() % 5);
  Term Choices[] = {Left + Right,
                    Left - Right,
                    Left * Right,
                    floorDiv(Left, Divisor),
                    floorMod(Left, Divisor),
                    bitAnd(Left, Right),
                    select(less(Left, Divisor), Left, Right)};
  return Choices[Random() % std::size(Choices)];
}

/// A buffer that is too short would fault, and one too long hide an overrun.
TEST(Planning, SearchAndFormulasAgreeWithEnumeration) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must repeat.
  std::mt19937 Random(2);
  TermPool Pool;
  Term Indices[] = {Pool.builtin(SymbolKind::ThreadIdx, 0),
                    Pool.builtin(SymbolKind::BlockIdx, 0)};
  for (int Round = 0; Round < 300; ++Round) {
    Term Offset = randomTerm(Random, Indices, 3);
    Term Guard = less(randomTerm(Random, Indices, 2), Pool.constant(9));
    std::string Formula = validate::formulaOf(Offset, [&](Term Symbol) {
      return std::string(Symbol == Indices[0] ? "$thread" : "$block");
    });
    int64_t Furthest = 0;
    for (int64_t Point = 0; Point < 64; ++Point) {
      Valuation Values;
      Values.set(Indices[0], Point % 8);
      Values.set(Indices[1], Point / 8);
      if (Values.holds(Guard))
        Furthest = std::max(Furthest, *Values(Offset));
      ASSERT_EQ(evaluateFormula(Formula,
                                [&](const std::string &Name) {
                                  return Name == "thread" ? Point % 8
                                                          : Point / 8;
                                }),
                Values(Offset))
          << Formula;
    }
    IntervalEvaluator Launch;
    for (Term Index : Indices)
      Launch.set(Index, {0, 7});
    ASSERT_EQ(maximise(Offset, Guard, Indices, Launch, 0), Furthest)
        << Offset.str() << " if " << Guard.str();
  }
}

TEST(Planning, IntervalsAreExactOnSingleValues) {
  TermPool Pool;
  Term A = Pool.opaque();
  Term B = Pool.opaque();
  for (int64_t Point = 0; Point < 81; ++Point) {
    IntervalEvaluator Known;
    Valuation Values;
    for (auto [Input, Number] :
         {std::pair(A, Point / 9 - 4), std::pair(B, Point % 9 - 4)}) {
      Known.set(Input, Number);
      Values.set(Input, Number);
    }
    for (Term Value : {A * B - A, floorDiv(A, B), bitAnd(A, B), bitXor(A, B)})
      EXPECT_EQ(Known.exactly(Value), Values(Value))
          << Value.str() << " at " << Point;
  }
}

/// Otherwise the search could not rule out the far iterations of a loop.
TEST(Planning, AnIntervalThatOverflowsStaysLarge) {
  TermPool Pool;
  Term Counter = Pool.opaque();
  IntervalEvaluator Known;
  Known.set(Counter, {int64_t{1} << 39, int64_t{1} << 40});
  EXPECT_FALSE(Known.mayHold(less(Counter * Counter, Pool.constant(1000))));
}

} // namespace
} // namespace cudatidy::runtime
