as_single <- function(x) readBin(writeBin(x, raw(), size = 4), "double", length(x), size = 4)

copiers <- list(
  csv = function(x) as.numeric(sprintf("%.15g", x)),
  single = as_single,
  arithmetic = function(x) (x + 0.7) * 3 / 3 - 0.2 - 0.5
)

test_that("a column has the same rows in each level as its rounded copy", {
  withr::local_seed(1)
  columns <- list(
    few = rep(c(10 / 7, 8 / 7, 1, 11 / 9, 0), 100),
    twelve = rep(1:12 / 7, 20),
    tied = sample(40, 2000, TRUE) / 10,
    dominant = c(rep(0.7, 600), runif(400)),
    prices = round(1000 + rexp(3000), 2),
    long = c(round(rnorm(2e4), 3), rep(c(-0.7, 0.7), 1500), runif(3000))
  )
  for (x in columns) {
    for (copy in copiers) {
      frames <- list(data.frame(x), data.frame(x = copy(x)))
      for (bins in list(4, 7, list(x = c(0.7, 1.3, 1000.7)))) {
        rules <- all_rules(frames[[1]], frames[[2]], bins = bins)
        expect_equal(rules$hits1, rules$hits2)
      }
      expect_text_gives_counts(rules, frames[[1]], frames[[2]])
      expect_equal(nrow(key_differences(frames[[1]], frames[[2]])), 0)
    }
  }
  expect_length(heads_of(columns$twelve, as_single(columns$twelve)), 12)
  expect_length(heads_of(columns$dominant, as_single(columns$dominant)), 6)
})

test_that("no learner tells a number from its copy", {
  x <- rep(1:20 / 7, 20)
  data <- data.frame(x = c(x, as_single(x)), y = rep(c("a", "b"), each = 400))
  for (learner in list(ripper, cn2, c45_rules, one_r, rule_ensemble)) {
    classes <- predict(learner(y ~ x, data), data)$.pred_class
    expect_equal(classes[1:400], classes[401:800])
  }
})

test_that("numbers that are measured finely stay apart", {
  expect_length(heads_of(1e15 + 1, 1e15 + 2), 2)
  expect_length(heads_of(1e6 + c(0.25, 0.5), 1e6 + c(0.26, 0.51)), 4)
  expect_length(heads_of(2^24, 2^24 + 1), 2)
  expect_length(heads_of(1 + 1e-9 * 1:5, 1 + 1e-9 * 6:10), 10)
  expect_length(heads_of(c(0, 1e-20), 2e-20), 3)
  expect_length(heads_of(.POSIXct(1.7e9 + c(0.1, 9e4)), .POSIXct(1.7e9 + 0.2)), 3)
})

test_that("a database keeps copies together in the same way", {
  skip_if_not_installed("dbplyr")
  skip_if_not_installed("RSQLite")
  con <- withr::local_db_connection(DBI::dbConnect(RSQLite::SQLite()))
  withr::local_seed(2)
  frame <- data.frame(
    tied = sample(40, 4000, TRUE) / 10, few = sample(9, 4000, TRUE) / 7,
    long = c(rep(0.7, 2100), rnorm(1900))
  )
  both <- rbind(cbind(frame, side = 1), cbind(list2DF(lapply(frame, as_single)), side = 2))
  rules <- all_rules(dplyr::copy_to(con, both), by = side, max_length = 0)
  expect_same_rules(rules, all_rules(both, by = side, max_length = 0))
  expect_equal(rules$hits1, rules$hits2)
})
