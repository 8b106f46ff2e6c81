answers <- function(bodies, data, ...) {
  paste(check_rules(data.frame(body = bodies), data, ...)$answer, collapse = " ")
}

test_that("the vertebrate rules overlap and leave a gap", {
  checks <- check_rules(vertebrate_rules, vertebrates)
  expect_identical(checks$answer, rep("no", 4))
  expect_identical(vertebrates$name[checks$row[1:2]], c("salmon", "leopard shark"))
  expect_identical(checks$rules[1:2], list(c(2L, 4L), integer()))
  expect_identical(check_rules(rule_classifier(vertebrate_rules, vertebrates), vertebrates), checks)
})

test_that("all combinations reach beyond the data", {
  expect_identical(answers(c("x < 2", "x >= 3"), data.frame(x = c(1, 4))), "yes yes yes no")
  expect_identical(answers(c("x <= 2", "x >= 3"), data.frame(x = c(1L, 4L))), "yes yes yes yes")
  expect_identical(answers(c("x <= 2", "x >= 2"), data.frame(x = c(1, 4))), "yes yes no yes")
  expect_identical(answers('x == "a"', data.frame(x = factor("a", c("a", "b")))), "yes yes yes no")
  expect_identical(answers(c("x == TRUE", "x == FALSE"), data.frame(x = TRUE)), "yes yes yes yes")
  expect_identical(answers(c("x < 2", "x >= 2"), data.frame(x = c(1, NA))), "yes no yes no")
  expect_identical(
    answers(c("x < 2", "x >= 2", "is.na(x)"), data.frame(x = c(1, NA))), "yes yes yes yes"
  )
  expect_identical(answers("TRUE", iris), "yes yes yes yes")
  expect_identical(answers(character(), iris), "yes no yes no")
})

test_that("past the budget the answer is unknown", {
  expect_identical(
    answers(c("x < 1", "x >= 1 & x < 2", "x >= 2"), data.frame(x = 1), budget = 1),
    "yes yes unknown unknown"
  )
})

test_that("answers agree with listing every combination, and counter-examples are real", {
  withr::local_seed(1)
  grid <- expand.grid(a = c("p", "q", "r"), b = c(TRUE, FALSE), x = 0:4)
  terms <- c(
    'a == "p"', 'a != "p"', 'a %in% c("q", "p")', "b == TRUE", "b == FALSE", "x < 2", "x >= 2"
  )
  seen <- character()
  for (i in 1:60) {
    bodies <- replicate(sample(2:6, 1), paste(sample(terms, sample(2, 1)), collapse = " & "))
    n_fired <- rowSums(run_bodies(bodies, grid))
    checks <- check_rules(data.frame(body = bodies), grid[1, ])[3:4, ]
    expect_identical(checks$answer == "yes", c(all(n_fired <= 1), all(n_fired >= 1)))
    for (j in which(checks$answer == "no")) {
      fired <- which(run_bodies(bodies, checks$example[[j]]))
      expect_identical(checks$rules[[j]], fired)
      expect_true(if (j == 1) length(fired) > 1 else length(fired) == 0)
    }
    seen <- union(seen, paste(checks$property, checks$answer))
  }
  expect_length(seen, 4)
})

test_that("rules with one body are each counted and named", {
  checks <- check_rules(data.frame(body = c("x < 2", "x >= 2", "x < 2")), data.frame(x = c(3, 1)))
  expect_identical(checks$answer, c("no", "yes", "no", "yes"))
  expect_identical(checks$row[[1]], 2L)
  expect_identical(checks$rules[c(1, 3)], list(c(1L, 3L), c(1L, 3L)))
})
