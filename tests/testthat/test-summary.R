test_that("the summary reads well", {
  expect_snapshot(summary(name_populations(titanic_rules(), c("victims", "survivors"))))
})

test_that("one-column differences do not depend on the thresholds", {
  none <- summary(titanic_rules(min_power = 1, min_support = 1))
  expect_equal(nrow(none$rules), 0)
  expect_identical(none$differences, summary(titanic_rules())$differences)
  expect_equal(none$differences$head[[1]], 'Sex == "Female"')
  expect_equal(none$differences$confidence1[[1]], 126 / 1490)
  p <- fisher.test(margin.table(Titanic, c(2, 4)))$p.value
  expect_equal(log(none$differences$p_adjusted[[1]]), log(2 * 8 * p))
})

test_that("an identifier gives no difference, and does not swell the result", {
  rules <- druid(data.frame(id = paste0("r", 1:20000), group = 1:2), by = group)
  expect_output(print(summary(rules)), "No common value")
  expect_lt(length(serialize(rules, NULL)), 5000)
})

test_that("of two values that differ equally, the summary names the same in any order of levels", {
  run <- function(levels) {
    frame <- function(n) data.frame(x = factor(rep(c("a", "b", "c", "d", "e"), n), levels))
    summary(druid(frame(c(90, 90, 5, 5, 5)), frame(c(5, 5, 60, 60, 60))))$differences
  }
  expect_match(run(letters[5:1])$sentence, "\\ba\\b")
  expect_identical(run(letters[5:1]), run(letters[1:5]))
})

printed <- function(x) paste(capture.output(print(x, width = 1000)), collapse = "\n")

test_that("a share of known cells says so, and a gap in missing values is reported", {
  g <- rep(c("a", "b"), each = 200)
  text <- printed(
    summary(druid(data.frame(g, x = rep(c("u", NA, "u", "v"), c(8, 192, 10, 190))), by = g))
  )
  expect_match(text, "100% of the 8 with x known in g = a have x = u", fixed = TRUE)
  expect_match(text, "96% of those with g = a have x missing (192 of 200)", fixed = TRUE)

  for (x in list(1:200 / 4, letters[1:2], c(TRUE, FALSE), addNA(factor(1:2)), Sys.Date() + 1:200)) {
    full <- data.frame(x, z = rep(1:4, 50))
    blank <- transform(full, x = x[NA_integer_])
    rules <- druid(full, blank)
    expect_match(printed(rules), "missing values")
    expect_match(summary(rules)$missing$sentence, "^100% of blank have x missing")
  }
})

test_that("a two-valued column is told by its rarer side, and the hint for no rules works", {
  for (sides in list(c(TRUE, FALSE), 1:0, c("yes", "no"))) {
    for (rare in c(2000, 200)) {
      trial <- data.frame(
        arm = rep(1:2, each = 2), won = sides, n = c(rare, 1e5 - rare, 3 * rare, 1e5 - 3 * rare)
      )
      rules <- druid(trial, by = arm, counts = n)
      listed <- summary(rules)$differences
      expect_equal(listed$hits2, 3 * rare)
      expect_equal(holds_in(listed$head, trial), c(TRUE, FALSE, TRUE, FALSE))
      hint <- sub(".*try `min_confidence = ([0-9.]+)`\\..*", "\\1", printed(rules))
      expect_gt(nrow(druid(trial, by = arm, counts = n, min_confidence = as.numeric(hint))), 0)
    }
  }
})

test_that("with no significant rule, or too many, the header says where to look", {
  frame <- function(n) data.frame(x = rep(c("a", "b"), c(n, 1000 - n)), z = 1:1000 %% 7)
  none <- druid(frame(400), frame(550))
  expect_match(printed(none), "1 column on its own differs.*key_differences")
  expect_gt(nrow(key_differences(frame(400), frame(550))), 0)
  many <- druid(tangled_groups(1, 2000), by = group, keep = "discriminating")
  expect_match(printed(summary(many)), "key_differences")
  expect_no_match(printed(titanic_rules()), "key_differences")
})

test_that("only significant rules are counted", {
  rules <- druid(tangled_groups(1), by = group)
  weak <- summary(rules[rules$p_adjusted >= 0.05, ])
  expect_equal(c(nrow(weak$columns), nrow(weak$rules)), c(0, 0))
})
