test_that("each point of a sweep has the counts of its own search", {
  data <- cbind(tangled_groups(2), same = "k")
  sweep <- druid_sweep(
    data,
    by = group, min_support = c(0.05, 0.3, 1), min_confidence = c(0, 0.7), min_power = c(0, 0.5)
  )
  expect_equal(nrow(sweep), 12)
  for (i in seq_len(nrow(sweep))) {
    rules <- rlang::inject(druid(data, by = group, !!!sweep[i, 1:4]))
    expect_equal(sweep$n_outstanding[[i]], nrow(rules))
    expect_equal(sweep$n_discriminating[[i]], record_of(rules)$n_discriminating)
  }
})

test_that("thresholds are checked, and those from seq() mean their decimals", {
  expect_identical(read_shares(seq(0.1, 0.5, 0.1)), c(0.1, 0.2, 0.3, 0.4, 0.5))
  expect_identical(read_shares(2 / 3), 2 / 3)
  expect_error(druid_sweep(mtcars, by = am, min_power = c(0.5, 2)), class = "druid_error_argument")
})
