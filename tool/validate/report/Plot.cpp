#include "tool/validate/report/Reports.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace cudatidy::runtime;

namespace cudatidy::validate {
namespace {

constexpr double Left = 56, Right = 520, Top = 30, Bottom = 230;

std::string sizeLabel(int Power) {
  constexpr const char *Units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
  return formatv("{0} {1}", 1 << Power % 10, Units[std::min(Power / 10, 4)]);
}

/// 1, 2 or 5 times a power of ten, for about five steps up to \p Most.
double stepFor(double Most) {
  double Step = std::pow(10, std::floor(std::log10(Most / 5)));
  return Step * (Most / Step > 25 ? 10 : Most / Step > 12 ? 5 : 2);
}

class Plot {
public:
  Plot(std::vector<Timing> Points, double Copy)
      : Points(std::move(Points)), Copy(Copy),
        First(std::floor(std::log2(this->Points.front().Traffic) - 0.2)),
        Last(std::ceil(std::log2(this->Points.back().Traffic) + 0.2)) {
    double Most = std::max(Copy, 1.0);
    for (const Timing &Each : this->Points)
      Most = std::max({Most, rate(Each, &Speedup::BeforeMicroseconds),
                       rate(Each, &Speedup::AfterMicroseconds)});
    Step = stepFor(Most);
    Steps = std::ceil(Most / Step);
  }

  std::string svg() const {
    return "<svg class='plot' viewBox='0 0 540 275' role='img' "
           "aria-label='Bandwidth against size'>" +
           axes() + series("before", &Speedup::BeforeMicroseconds, 300) +
           series("after", &Speedup::AfterMicroseconds, 380) +
           formatv("<g class='copy'><path d='M{0:F0} {1:F1}H{2:F0}M450 10h16'/>"
                   "<text x='470' y='14'>copy</text></g></svg>",
                   Left, y(Copy), Right)
               .str();
  }

private:
  static double rate(const Timing &Timed, double Speedup::*Time) {
    return Timed.gigabytesPerSecond(Timed.Cold.*Time);
  }
  double x(double Power) const {
    return Left + (Right - Left) * (Power - First) / (Last - First);
  }
  double y(double Rate) const {
    return Bottom - (Bottom - Top) * Rate / (Step * Steps);
  }

  std::string axes() const {
    std::string Text =
        "<text x='4' y='14'>GB/s, cold cache</text><text "
        "x='288' y='268' text-anchor='middle'>bytes moved</text>";
    for (int I = 0; I <= Steps; ++I)
      Text += formatv("<path class='grid' d='M{0:F0} {1:F1}H{2:F0}'/><text "
                      "x='50' y='{3:F1}' text-anchor='end'>{4:F0}</text>",
                      Left, y(I * Step), Right, y(I * Step) + 4, I * Step);
    for (int Power = std::max(First, 0); Power <= Last;
         Power += (Last - First) / 7 + 1)
      Text +=
          formatv("<text x='{0:F1}' y='248' text-anchor='middle'>{1}</text>",
                  x(Power), sizeLabel(Power));
    return Text;
  }

  std::string series(StringRef Name, double Speedup::*Time, int Legend) const {
    std::string Line, Dots;
    for (const Timing &Each : Points) {
      double X = x(std::log2(Each.Traffic));
      double Y = y(rate(Each, Time));
      Line += formatv("{0}{1:F1} {2:F1}", Line.empty() ? "M" : "L", X, Y);
      Dots += formatv("<circle cx='{0:F1}' cy='{1:F1}' r='3.5'><title>{2:F0} "
                      "GB/s</title></circle>",
                      X, Y, rate(Each, Time));
    }
    return formatv("<g class='{0}'><path d='{1}M{3} 10h16'/>{2}<text x='{4}' "
                   "y='14'>{0}</text></g>",
                   Name, Line, Dots, Legend, Legend + 20);
  }

  std::vector<Timing> Points;
  double Copy;
  /// The ends of the horizontal axis, as powers of two.
  int First, Last;
  double Step = 1;
  int Steps = 1;
};

} // namespace

std::string bandwidthPlot(const KernelResult &Kernel,
                          const DeviceInfo &Device) {
  std::vector<Timing> Points;
  copy_if(Kernel.Timings, std::back_inserter(Points),
          [](const Timing &Each) { return Each.Traffic > 0; });
  sort(Points,
       [](const Timing &A, const Timing &B) { return A.Traffic < B.Traffic; });
  return Points.empty()
             ? ""
             : Plot(std::move(Points), Device.CopyGigabytesPerSecond).svg();
}

} // namespace cudatidy::validate
