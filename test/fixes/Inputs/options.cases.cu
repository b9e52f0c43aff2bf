CASE(run) { run(fractions<float>(n), integers<short>(n), n); }
CASE(doubles) { doubles<<<1, 32>>>(fractions<double>(n), n); }
