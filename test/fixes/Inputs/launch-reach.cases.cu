void report(int blocks, int kept) {
  cases::record(blocks);
  cases::record(kept);
}

CASE(run) {
  calls = 0;
  run(fractions<float>(n + 768), integers<char>(n), 3, n);
  record(calls);
}
