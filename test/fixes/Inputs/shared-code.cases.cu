CASE(copies) { copies<<<1, 32>>>(zeros<float>(n), fractions<float>(n), n); }
CASE(run) { run(fractions<float>(n), n); }
