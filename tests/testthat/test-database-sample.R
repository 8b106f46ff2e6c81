# The rows of `data` that a search of its lazy `table` leaves out.
rows_outside_sample <- function(table, data) {
  populations <- read_populations(table, , list(by = quo("side")), NULL, NULL, engine(), NULL)
  sampled <- fetch_study_rows(populations, "noise")$parts[[1]]$frame$noise
  data[!data$noise %in% sampled, ]
}

test_that("within the limit, every design gives the result in memory", {
  data <- transform(orders(3000), shop = seq_len(3000) %/% 20, n = seq_len(3000) %% 3)
  table <- put_table(local_sqlite(), data)
  run <- function(data, ...) key_differences(data, body_cols = c(region, noise), ...)
  expect_as_collected(table, by = side, weights = w, clusters = shop, counts = n, run = run)
  expect_as_collected(table, by = side, outcome = price, run = run)
  expect_as_collected(table, by = region, head_cols = price, run = key_differences)

  withr::local_options(druid.max_rows = 1000)
  few <- dplyr::transmute(table, side, region, price = round(price))
  expect_as_collected(few, by = side, run = key_differences)
  fit <- function(data) unclass(rule_ensemble(side ~ ., data))[c("rules", "counts", "fit")]
  expect_identical(fit(few), fit(dplyr::collect(few)))
})

test_that("past the limit, the figures are those of the rows outside the sample", {
  withr::local_options(druid.max_rows = 3000)
  data <- orders()
  data$price[seq(1, 12000, 7)] <- NA
  table <- put_table(local_sqlite(), data)
  others <- rows_outside_sample(table, data)
  found <- key_differences(table, by = side)
  expect_identical(key_differences(table, by = side), found)
  expected <- evaluate_rules(as.data.frame(found)[1:2], others, by = side)
  figures <- c("cases1", "hits1", "cases2", "hits2", "support1", "confidence2", "p_value")
  expect_equal(as.data.frame(found)[figures], as.data.frame(expected)[figures])
  expect_output(print(found, width = 500), "A sample of 3,1.. other rows was searched")
  expect_output(print(summary(found), width = 500), "[(]1,5.. rows.*a sample, drawn from 12,000")

  weighted <- key_differences(table, by = side, weights = w)
  with(others, {
    is_hit <- eval(str2lang(weighted$head[[1]]))
    is_case <- eval(str2lang(weighted$body[[1]])) & !is.na(is_hit) & side == "b"
    share <- weighted.mean(is_hit[is_case], w[is_case])
    squares <- sum((w * (is_hit - share))[is_case]^2) * length(w) / (length(w) - 1)
    expect_equal(tidy(weighted)$estimate[[2]], share)
    expect_equal(tidy(weighted)$std.error[[2]], sqrt(squares) / sum(w[is_case]))
  })
})

test_that("past the limit, an outcome is counted and adjusted in the rows outside the sample", {
  withr::local_options(druid.max_rows = 3000)
  withr::local_seed(2)
  data <- orders(30000)
  data$side <- ifelse(runif(30000) < plogis(data$noise + (data$region == "east")), "a", "b")
  score <- with(data, noise + (region == "east") + 2 * (side == "a" & region == "north"))
  data$bought <- replace(as.double(runif(30000) < plogis(score - 1)), 1:50, NA)
  data$price <- exp(score / 3) * rexp(30000)
  table <- put_table(local_sqlite(), data)
  others <- rows_outside_sample(table, data)
  run <- function(table, ...) {
    suppressMessages(key_differences(table, by = side, body_cols = c(region, noise), ...))
  }
  counted <- c("body", "cases1", "cases2", "effect", "p_value")
  for (design in list(list(outcome = "bought"), list(outcome = "bought", weights = "w"),
                      list(outcome = "price"))) {
    found <- do.call(run, c(list(table), design))
    expected <- do.call(run, c(list(others), design))
    expect_identical(found$body, c("TRUE", 'region == "north"'))
    expect_equal(as.data.frame(found)[counted], as.data.frame(expected)[counted], tolerance = 1e-6)
    expect_equal(tidy(found)$std.error, tidy(expected)$std.error)
    expect_equal(found$adjusted_effect, expected$adjusted_effect, tolerance = 0.03)
    expect_gt(found$effect[[1]], 1.2 * found$adjusted_effect[[1]])
  }
  data$w <- exp(2 * data$w + data$price / 20) * (seq_len(30000) %% 50 > 0)
  found <- tidy(run(put_table(local_sqlite(), data), outcome = price, weights = w))[1:2, ]
  others$w <- data$w[match(others$noise, data$noise)]
  expected <- tidy(run(others, outcome = price, weights = w))[1:2, ]
  expect_equal(found$estimate, expected$estimate)
  expect_equal(found$std.error / expected$std.error, c(1, 1), tolerance = 0.01)
  expect_equal(found$adjusted_effect, expected$adjusted_effect, tolerance = 0.03)
  expect_message(key_differences(table, by = side, outcome = bought), "Left out 50 rows")

  # Values that the sample lacks.
  late <- match(others$noise[[1]], data$noise)
  for (fault in c(NA, -1, Inf)) {
    faulty <- put_table(local_sqlite(), transform(data, w = replace(w, late, fault)))
    expect_error(run(faulty, weights = w), class = "druid_error_weights")
    expect_error(run(faulty, outcome = price, weights = w), class = "druid_error_weights")
  }
  data$price[late] <- -1
  expect_output(print(run(put_table(local_sqlite(), data), outcome = price)), "The difference is")
  data$price[late] <- Inf
  expect_error(run(put_table(local_sqlite(), data), outcome = price), class = "druid_error_outcome")

  data$price <- rnorm(30000) + (score - data$noise) * !data$noise %in% others$noise
  found <- run(put_table(local_sqlite(), data), outcome = price)
  expect_identical(found$body, "TRUE")
  expect_output(print(found, width = 500), "Dropped, for failing outside the sample")
})

test_that("a finding that only the sample has is dropped", {
  withr::local_options(druid.max_rows = 3000)
  con <- local_sqlite()
  data <- orders()
  is_sampled <- !data$noise %in% rows_outside_sample(put_table(con, data), data)$noise
  note <- function() n_counts <<- n_counts + 1
  core <- asNamespace("druid")
  suppressMessages(trace("count_cells_lazily", call2(note), where = core, print = FALSE))
  withr::defer(suppressMessages(untrace("count_cells_lazily", where = core)))
  for (elsewhere in c(0, -1)) {
    data$shifted <- data$w + (data$side == "a") * ifelse(is_sampled, 0.7, elsewhere / 5)
    n_counts <- 0
    found <- key_differences(put_table(con, data[names(data) != "w"]), by = side)
    expect_equal(n_counts, 1)
    expect_false(any(mentions(found, "shifted")))
    expect_true(any(mentions(found, "price")))
    expect_output(print(found, width = 500), "Dropped, for failing outside the sample")
    expect_identical(with(summary(found), status[column == "shifted"]), "unconfirmed")
  }
})

test_that("a sample thins counts, keeps a rare population, and is named in every header", {
  withr::local_options(druid.max_rows = 3000)
  con <- local_sqlite()
  table <- put_table(con, transform(orders(), n = c(1000, 1), shop = seq_len(12000) %/% 40))
  found <- key_differences(table, by = side, counts = n, body_cols = region, head_cols = price)
  expect_equal(record_of(found)$sample$sizes, c(1575, 1575), tolerance = 0.05)
  expect_identical(record_of(found)$sizes + record_of(found)$sample$sizes, c(6e6, 6000))

  table <- dplyr::select(table, !n)
  segments <- key_differences(table, by = side, outcome = price)
  expect_identical(segments$body[[2]], 'region == "north"')
  expect_output(print(segments, width = 500), "other rows was searched")
  clustered <- key_differences(table, by = side, clusters = shop)
  expect_output(print(clustered, width = 500), "drawn from")
  expect_output(print(rule_ensemble(side ~ . - shop, table), width = 500), "the table's 12,000")
  expect_identical(rule_ensemble(side ~ price, table, weights = w)$drawn_from, 12000)
})

test_that("rules counted a margin at a time have the same evidence", {
  table <- put_table(local_sqlite(), shoppers())
  given <- read_given(shopper_rules$body, shopper_rules$head, list(missing = "omit"), NULL)
  populations <- read_populations(table, , list(by = quo(side)), NULL, NULL, engine(), NULL)
  whole <- compile_rules(given$body, populations, engine(), NULL)
  for (most_cells in c(0, 2000, Inf)) {
    margins <- compile_margins(given$body, populations, most_cells, engine(), NULL)
    expect_identical(count_given(margins, given, engine()), count_given(whole, given, engine()))
  }
})
