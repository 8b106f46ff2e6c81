test_that("the summary reads well", {
  expect_snapshot(summary(name_populations(titanic_rules(), c("victims", "survivors"))))
})

test_that("one-column differences do not depend on the thresholds", {
  none <- summary(titanic_rules(min_power = 1, min_support = 1))
  expect_equal(nrow(none$rules), 0)
  expect_identical(none$differences, summary(titanic_rules())$differences)
  expect_equal(none$differences$head[[1]], 'Sex == "Male"')
  expect_equal(none$differences$confidence1[[1]], 1364 / 1490)
  p <- fisher.test(margin.table(Titanic, c(2, 4)))$p.value
  expect_equal(log(none$differences$p_adjusted[[1]]), log(8 * p))
})

test_that("an identifier gives no difference, and does not swell the result", {
  rules <- druid(data.frame(id = paste0("r", 1:20000), group = 1:2), by = group)
  expect_output(print(summary(rules)), "No column differs")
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
