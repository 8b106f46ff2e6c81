berkeley <- as.data.frame(UCBAdmissions)

test_that("Berkeley's gap vanishes within departments, as glm() says, but for department A", {
  found <- key_differences(berkeley, by = Gender, outcome = Admit, counts = Freq)
  expect_equal(found$body, c("TRUE", 'Dept == "A"'))
  expect_equal(c(found$confidence1[[1]], found$confidence2[[1]]), c(557 / 1835, 1198 / 2691))
  model <- glm(Admit == "Admitted" ~ Dept + (Gender == "Female"), binomial, berkeley, Freq)
  expect_equal(found$adjusted_effect[[1]], exp(coef(model)[[7]]), tolerance = 1e-5)
  rows <- tidy(found)
  expect_equal(
    c(rows$effect_low[[1]], rows$effect_high[[1]]), exp(unname(confint.default(model)[7, ])),
    tolerance = 0.01
  )
  expect_equal(rows$reversal, c(FALSE, FALSE, TRUE, TRUE))
  expect_snapshot(found)
})

test_that("a number is compared by the ratio of its means, or by their difference", {
  data <- trial_rows(4000, 1, 0.3)[c("arm", "region", "plan", "revenue")]
  found <- key_differences(data, by = arm, outcome = revenue)
  expect_equal(c(found$head, names(found)[3:4]), c("revenue", "mean1", "mean2"))
  expect_equal(c(found$mean1, found$mean2), as.vector(tapply(data$revenue, data$arm, mean)))
  expect_equal(found$effect, found$mean1 / found$mean2)
  model <- glm(revenue ~ (arm == "new") + region + plan, quasipoisson, data)
  expect_equal(found$adjusted_effect, exp(coef(model)[[2]]), tolerance = 1e-5)

  data$revenue <- 1e6 * (data$revenue - 3)
  found <- key_differences(data, by = arm, outcome = revenue)
  expect_equal(
    found$adjusted_effect, coef(lm(revenue ~ (arm == "new") + region + plan, data))[[2]],
    tolerance = 1e-5
  )
  expect_output(print(found, width = 200), "difference is new less old")
})

test_that("an even effect has no segment, and its interval covers it", {
  runs <- vapply(1:60, function(seed) {
    data <- trial_rows(2000, seed, 0.4)
    binary <- tidy(key_differences(data, by = arm, outcome = converted, body_cols = !revenue))
    money <- tidy(key_differences(data, by = arm, outcome = revenue, body_cols = !converted))
    covers <- function(rows) rows$effect_low[[1]] < exp(0.4) && rows$effect_high[[1]] > exp(0.4)
    c(nrow(binary) > 2, nrow(money) > 2, covers(binary), covers(money))
  }, logical(4))
  expect_lte(mean(runs[1:2, ]), 0.05)
  expect_gte(mean(runs[3:4, ]), 0.9)
})

test_that("confounding is adjusted away, and its column is named", {
  data <- customers(30000, 20)
  withr::local_seed(2)
  pull <- 2 * log(data$income / 35000)
  data$arm <- ifelse(runif(30000) < plogis(pull), "new", "old")
  data$died <- runif(30000) < plogis(pull - 1)
  found <- key_differences(data, by = arm, outcome = died)
  expect_gt(log(found$effect[[1]]), 0.7)
  expect_lt(abs(log(found$adjusted_effect)), 0.1)
  expect_output(print(found, width = 200), "Allowing for income removes the gap")
})

test_that("planted segments are named, and a reversal is marked", {
  segments <- function(data, ...) key_differences(data, by = arm, ...)
  found <- segments(
    trial_rows(20000, 3, ifelse(plan == "gold", -0.7, 0.5)), outcome = converted,
    body_cols = !revenue
  )
  expect_equal(found$body, c("TRUE", 'plan == "gold"'))
  expect_true(tidy(found)$reversal[[3]])
  found <- segments(
    trial_rows(20000, 4, 1.5 * (age >= 50 & region == "a")), outcome = converted,
    body_cols = !revenue
  )
  expect_equal(found$body, c("TRUE", 'age >= 50 & region == "a"'))
  expect_false(any(tidy(found)$reversal))
  found <- segments(
    trial_rows(60000, 5, log(2) * (region == "c")), outcome = revenue, body_cols = !converted
  )
  expect_equal(found$body, c("TRUE", 'region == "c"'))
})

test_that("weighted shares and their errors are those of the survey package", {
  skip_if_not_installed("survey")
  schools <- local({
    utils::data("api", package = "survey", envir = environment())
    apiclus1[c("dnum", "pw", "stype", "sch.wide", "awards", "meals")]
  })
  schools$pw <- schools$pw * (1 + schools$meals / 50)
  design <- survey::svydesign(~dnum, weights = ~pw, data = schools)
  found <- key_differences(
    schools, by = awards, outcome = meals, weights = pw, clusters = dnum, body_cols = stype
  )
  expected <- survey::svyby(~meals, ~awards, design, survey::svymean)
  expect_equal(tidy(found)$estimate[1:2], expected$meals)
  expect_equal(tidy(found)$std.error[1:2], expected$se)
  model <- survey::svyglm(meals ~ (awards == "No") + stype, design, family = quasipoisson)
  expect_equal(found$adjusted_effect[[1]], exp(coef(model)[[2]]), tolerance = 1e-5)

  found <- key_differences(schools[-1], by = awards, weights = pw)
  expect_equal(found$head[[1]], 'sch.wide == "No"')
  expected <- survey::svyby(
    ~ as.double(sch.wide == "No"), ~awards, survey::svydesign(~1, weights = ~pw, data = schools),
    survey::svymean
  )
  expect_equal(
    as.list(tidy(found)[1:2, c("estimate", "std.error")]), as.list(expected[2:3]),
    ignore_attr = TRUE
  )
  expect_equal(
    key_differences(transform(schools[-1], pw = pw / 7), by = awards, weights = pw), found
  )
})

test_that("groups assigned by cluster seldom differ, and real differences are still found", {
  withr::local_seed(6)
  schools <- function(n_clusters, shift = 0) {
    school <- rep(seq_len(n_clusters), 2 + rpois(n_clusters, rexp(n_clusters, 1 / 20)))
    side <- sample(rep_len(1:2, n_clusters))[school]
    shared <- function() rnorm(n_clusters)[school] + rnorm(length(school))
    data.frame(school, side, x = shared() + shift * side, z = shared(), label = cut(shared(), 4))
  }
  rate <- function(...) {
    mean(vapply(rep(40, 40), function(n) nrow(key_differences(schools(n), by = side, ...)) > 0, NA))
  }
  expect_lte(rate(clusters = school), 0.05)
  expect_gt(rate(body_cols = !school, head_cols = !school), 0.5)
  expect_true(
    mentions(key_differences(schools(100, 2), by = side, clusters = school)$head[[1]], "x")
  )
  expect_output(
    print(key_differences(schools(4, 9), by = side, clusters = school)), "too few clusters"
  )
})

test_that("weights that undo a biased sample leave no difference", {
  any_found <- vapply(1:40, function(seed) {
    data <- cbind(customers(3000, seed), side = 1:2)
    data$chance <- ifelse(data$side == 1, plogis((data$age - 50) / 15), 1)
    data <- data[withr::with_seed(seed + 99, runif(3000)) < data$chance, ]
    data$chance <- 1 / data$chance
    c(
      nrow(key_differences(data, by = side, weights = chance)),
      nrow(key_differences(data[-8], by = side))
    ) > 0
  }, logical(2))
  expect_lte(mean(any_found[1, ]), 0.05)
  expect_true(all(any_found[2, ]))
})

test_that("bad weights, clusters and outcomes get an answer, a message or an error that says why", {
  data <- trial_rows(200, 7)
  run <- function(value, role, ...) {
    rlang::inject(
      key_differences(
        cbind(data, own = value), by = arm, !!!rlang::set_names(list(quote(own)), role), ...
      )
    )
  }
  cases <- list(
    list(-1, "negative"), list(c(1, NA), "missing in 100 rows"), list(0, "all 0"),
    list("a", "numbers"), list(Inf, "infinite")
  )
  for (case in cases) {
    expect_error(run(case[[1]], "weights"), case[[2]], class = "druid_error_weights")
  }
  expect_error(run(as.double(data$arm == "new"), "weights"), '"old"', class = "druid_error_weights")
  expect_message(run(0:1, "weights"), "0 in 100 rows", class = "druid_message_zero_weight")
  expect_error(run(1, "clusters"), "one cluster", class = "druid_error_clusters")
  expect_error(run(c(1:3, NA), "clusters"), "missing in 50 rows", class = "druid_error_clusters")
  cases <- list(
    list(TRUE, "same value"), list(NA, "no row"), list(letters[1:4], "own == \"a\""),
    list(c(1, 2, 3, Inf), "infinite"), list(Sys.Date() + 1:4, "dates")
  )
  for (case in cases) {
    expect_error(run(case[[1]], "outcome"), case[[2]], class = "druid_error_outcome")
  }
  expect_message(
    found <- run(c(0, 1, 1, NA), "outcome"), "50 rows", class = "druid_message_missing_outcome"
  )
  expect_equal(list(found$head[[1]], found$cases1[[1]] + found$cases2[[1]]), list("own == 1", 150))
  expect_error(
    key_differences(data[1, ], data, outcome = converted), "one row", class = "druid_error_outcome"
  )
  expect_error(
    key_differences(data, by = region, outcome = converted), "groups = ",
    class = "druid_error_groups"
  )
  expect_error(
    key_differences(data, by = arm, outcome = converted, head_cols = age),
    class = "druid_error_argument"
  )

  alone <- key_differences(data[c("arm", "converted")], by = arm, outcome = converted)
  expect_equal(alone$adjusted_effect, alone$effect, tolerance = 1e-5)
  expect_output(print(summary(alone)), "outcome")
  no_events <- run(data$arm == "new" & data$converted, "outcome", body_cols = plan)
  expect_equal(no_events$effect[[1]], Inf)
  expect_lt(no_events$p_adjusted[[1]], 0.001)
  expect_output(print(no_events), "too few events")
})

test_that("a number that hardly varies, as a temperature, is adjusted and printed as any other", {
  withr::local_seed(3)
  data <- data.frame(age = rnorm(4000), ward = sample(c("east", "west"), 4000, TRUE))
  data$arm <- ifelse(runif(4000) < plogis(2 * data$age), "a", "b")
  data$kelvin <- with(
    data, 310 + 0.1 * age + 0.1 * (arm == "a" & ward == "east") + rnorm(4000, sd = 0.1)
  )
  found <- key_differences(data, by = arm, outcome = kelvin)
  expect_identical(found$body, c("TRUE", 'ward == "east"'))
  expect_output(print(found, width = 200), "Allowing for age removes most")
  expect_output(print(found, width = 200), "1[.]000[1-9][0-9]* [(]1[.]000[1-9]")

  for (offset in c(1e6, -1e6)) {
    far <- key_differences(transform(data, kelvin = kelvin + offset), by = arm, outcome = kelvin)
    expect_identical(far$body, found$body)
    expect_equal(log(far$p_adjusted[[1]]), log(found$p_adjusted[[1]]), tolerance = 0.01)
  }
})
