CASE(all) { runAll(fractions<float>(4 * n), n); }
