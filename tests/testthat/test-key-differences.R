berkeley <- as.data.frame(UCBAdmissions)

test_that("the first finding is the best of a brute-force search", {
  withr::local_seed(1)
  n_equal <- c(0, 0)
  for (run in 1:60) {
    max_length <- run %% 2
    frames <- random_frames(4, c(300, 200))
    data <- do.call(rbind, frames)
    group <- rep(1:2, c(300, 200))
    if (max_length == 0) data$x5 <- sample(letters[1:5], 500, TRUE, 1:5)
    if (max_length == 0) data$x5[group == 1 & runif(500) < 0.3] <- sample(letters[1:5], 2)[[1]]
    data <- Filter(function(x) length(unique(na.omit(x))) > 1, data)
    found <- key_differences(
      data[group == 1, , drop = FALSE], data[group == 2, , drop = FALSE], max_length = max_length
    )
    rules <- brute_force_rules(data, group, max_length)
    if (nrow(found) == 0) {
      expect_gt(pchisq(rules$gain[[1]], 1, lower.tail = FALSE) * exp(rules$price[[1]]), 0.01)
      next
    }
    # A body that leaves the plainer rule much of its gain is dropped.
    if (found$length[[1]] == 0 && nzchar(rules$body[[1]])) {
      expect_gt(gain_of(found[1, ], data, group), 0.3 * rules$gain[[1]])
      rules <- rules[rules$body == "" & rules$head == rules$head[[1]], ]
    }
    expect_equal(gain_of(found[1, ], data, group), rules$gain[[1]])
    p <- max(pchisq(rules$gain[[1]], 1, lower.tail = FALSE), found$p_value[[1]])
    expect_equal(log(found$p_adjusted[[1]]), log(p) + rules$price[[1]], tolerance = 1e-3)
    n_equal[[found$length[[1]] + 1]] <- n_equal[[found$length[[1]] + 1]] + 1
  }
  expect_true(all(n_equal >= 3))
})

test_that("each later test is the likelihood ratio of the same model fitted in R", {
  withr::local_seed(2)
  data <- customers(3000, 20)
  data$spend[runif(3000) < 0.1] <- NA
  y <- runif(3000) < with(
    data,
    plogis(
      (age - 50) / 25 + (
        region %in% c("b", "d")
      ) - is.na(spend) + 1.5 * (plan == "gold") * (visits > 3)
    )
  )
  both <- cbind(data, side = ifelse(y, "a", "b"))
  populations <- read_populations(both, , list(by = rlang::quo(side)), NULL, NULL, engine(), NULL)
  columns <- search_columns(populations, rlang::quo(everything()), rlang::quo(everything()), NULL)
  encoded <- encode_study(read_study(populations, columns, NULL), engine(), NULL)
  core <- cpp_find_differences(encoded, list(n = 10, max_length = 2, alpha = 0.05), engine())
  terms <- term_matrices(core$terms, encoded$schemes, data)
  found <- key_differences(both, by = side)
  expect_gte(nrow(found), 4)
  features <- list()
  for (i in seq_len(nrow(found))) {
    hits <- holds_in(paste(found$body[[i]], "&", found$head[[i]]), data)
    cases <- holds_in(found$body[[i]], data) & !is.na(eval(str2lang(found$head[[i]]), data))
    features[[i]] <- cbind(cases, hits) + 0
    if (i == 1) next
    x <- do.call(cbind, terms[seq_len(core$evidence[i, 6])])
    ridges <- rep(0.05, ncol(x))
    ratio <- ridge_fit(
      cbind(x, cases, hits), y, c(ridges, 1e-6, 1e-6)
    ) - ridge_fit(cbind(x, cases), y, c(ridges, 1e-6))
    expect_equal(
      log(found$p_adjusted[[i]]),
      pchisq(ratio, 1, lower.tail = FALSE, log.p = TRUE) + core$evidence[i, 4], tolerance = 1e-3
    )
  }
  joint <- glm(y ~ do.call(cbind, features), binomial)
  expect_equal(
    found$adjusted_effect, unname(exp(coef(joint)[1 + 2 * seq_along(features)])), tolerance = 1e-4
  )
  expect_equal(
    glance(found)$auc, (mean(rank(round(fitted(joint), 9))[y]) - (sum(y) + 1) / 2) / sum(!y),
    tolerance = 1e-4
  )
  expect_equal(
    log(found$p_value),
    log(mapply(reference_fisher, found$cases1, found$hits1, found$cases2, found$hits2)),
    tolerance = 1e-7
  )
})

test_that("each finding's text gives its counts, on every kind of column", {
  n_found <- 0
  for (seed in 1:6) {
    data <- mixed_examples(1500, seed)
    data$many <- addNA(
      factor(c(NA, letters)[1 + (data$count + 9 * (data$class == "high")) %% 27]), seed %% 2 == 0
    )
    frames <- unname(split(data[names(data) != "class"], data$class == "high"))
    found <- key_differences(frames[[1]], frames[[2]])
    is_missing <- grepl("is.na|%in% NA", found$head)
    expect_text_gives_counts(found[!is_missing, ], frames[[1]], frames[[2]])
    expect_text_gives_counts(found[is_missing, ], frames[[1]], frames[[2]], "level")
    again <- evaluate_rules(found, frames[[1]], frames[[2]])
    expect_equal(bare(again)[1:13], bare(found)[1:13])
    n_found <- n_found + nrow(found)
  }
  expect_gt(n_found, 20)
})

test_that("planted changes are named, and little else", {
  withr::local_seed(3)
  data <- customers(12000, 30)
  runs <- do.call(rbind, lapply(rep(names(planters), 2), try_planted, data = data))
  expect_gte(nrow(runs), 28)
  expect_gte(mean(runs$named), 0.95)
  expect_gte(mean(runs$alone), 0.9)
  expect_lte(median(runs$misplaced, na.rm = TRUE), 0.02)
})

test_that("samples of one population seldom differ", {
  withr::local_seed(4)
  data <- customers(600, 40)
  data$label <- factor(sample(200, 600, TRUE))
  data$age[runif(600) < 0.6] <- NA
  for (sizes in list(c(300, 300), c(15, 585), rep(100, 6))) {
    any_found <- replicate(
      60,
      nrow(key_differences(cbind(data, side = sample(rep(seq_along(sizes), sizes))), by = side)) > 0
    )
    expect_lte(mean(any_found), 0.05)
  }
  expect_output(
    print(key_differences(data, data)), "No significant difference.*percentage\\s+(#\\s+)?points"
  )
})

test_that("the result does not depend on order, threads, the seed or counts", {
  data <- mixed_examples(4000, 5)
  found <- key_differences(data, by = class)
  expect_gt(nrow(found), 3)
  shuffled <- withr::with_seed(1, data[sample(4000), ])
  shuffled$`odd name` <- factor(shuffled$`odd name`, rev(unique(shuffled$`odd name`)))
  expect_identical(key_differences(shuffled, by = class, threads = 1), found)
  reversed <- key_differences(rev(data), by = class)
  expect_identical(as.list(reversed)[-1], as.list(found)[-1])
  people <- berkeley[rep(1:24, berkeley$Freq), 1:3]
  expect_identical(
    as_tibble(key_differences(people, by = Gender)),
    as_tibble(key_differences(berkeley, by = Gender, counts = Freq))
  )
})

test_that("known data give their known answers", {
  found <- key_differences(berkeley, by = Gender, counts = Freq)
  expect_equal(
    paste(found$body, found$head),
    c('TRUE Dept %in% c("A", "B")', 'Dept == "A" Admit == "Admitted"')
  )
  expect_snapshot(found)
  expect_snapshot(summary(found))

  skip_if_not_installed("survival")
  chain <- key_differences(survival::flchain[c(1:8, 10)], by = death)
  expect_equal(which(mentions(chain$head, "age")), 1)
  skip_if_not_installed("modeldata")
  churn <- key_differences(modeldata::mlc_churn, by = churn)
  in_plan <- churn[grepl('international_plan == "yes"', churn$body), ]
  expect_true(any(mentions(in_plan$head, "total_intl_calls")))
  expect_true(any(mentions(in_plan$head, c("total_intl_minutes", "total_intl_charge"))))
})

test_that("one fact takes one line, and summary() says what became of the other columns", {
  withr::local_seed(6)
  n <- 40000
  data <- data.frame(x = rnorm(n), side = 1:2, quiet = rnorm(n), tiny = rnorm(n), twin = rnorm(n))
  data$x <- data$x + data$side / 2
  data$follower <- data$x + rnorm(n)
  # Alone it is the same in both, but with `tiny` it gives the population away.
  data$tiny <- data$twin + (data$side + data$tiny) / 4
  found <- key_differences(data, by = side)
  expect_equal(
    vapply(found$head, function(head) all.vars(str2lang(head)), "", USE.NAMES = FALSE),
    c("x", "tiny")
  )
  columns <- summary(found)
  expect_equal(
    columns$status, c("reported", "no difference", "reported", "hidden", "accounted for")
  )
  expect_equal(columns$finding, c(1, NA, 2, NA, 1))
  by_side <- function(f) {
    vapply(split(data[-2], data$side), function(part) vapply(part, f, 1), numeric(5))
  }
  expect_equal(columns$value1, unname(by_side(mean)[, 1]))
  expect_equal(
    columns$std_difference, unname((by_side(mean) %*% c(1, -1))[, 1] / sqrt(rowMeans(by_side(var))))
  )
})

test_that("a head takes its rarer side, and a sentinel is named", {
  test <- data.frame(
    arm = rep(c("A", "B"), each = 2), conv = c(TRUE, FALSE), n = c(2000, 98000, 6000, 94000)
  )
  expect_equal(key_differences(test, by = arm, counts = n)$head, "conv == TRUE")
  data <- customers(6000, 7)
  changed <- transform(data[1:3000, ], income = replace(income, 1:60, 99999))
  expect_equal(key_differences(changed, data[-(1:3000), ])$head, "income == 99999")
  places <- data.frame(side = 1:2, place = c(rep("home", 600), rep(letters, 2, each = 2)))
  places$place[seq(1, 300, 2)] <- letters[1 + 1:150 %% 26]
  expect_equal(key_differences(places, by = side)$head, 'place != "home"')
})

test_that("a column that separates the populations is set aside", {
  data <- customers(4000, 8)
  data$day <- as.Date("2024-03-01") + 0:3999 %/% 70
  data$income[2101:2600] <- NA
  found <- key_differences(data[1:2100, ], data[-(1:2100), ])
  expect_equal(found$head, c('day >= as.Date("2024-03-31")', "is.na(income)"))
  expect_output(print(found, width = 200), "set aside")
})

test_that("a change in one of many populations is attributed to it", {
  for (n_populations in c(3, 8, 50)) {
    data <- cbind(customers(300 * n_populations, n_populations), year = seq_len(n_populations))
    data$visits[data$year == 2] <- data$visits[data$year == 2] + 2
    found <- key_differences(data, by = year)
    expect_true(mentions(found$head[[1]], "visits"))
    shares <- tidy(found[1, ])
    expect_equal(shares$population[shares$stands_out], "2")
    by_year <- tapply(holds_in(found$head[[1]], data), data$year, mean)[shares$population]
    expect_equal(shares$estimate, as.vector(by_year))
    expect_equal(found$effect[[1]], exp(diff(qlogis(range(by_year)))))
    expect_output(print(found, width = 200), "2 \\(.*\\) stands out")
  }
  expect_error(
    key_differences(cbind(customers(510, 1), year = 1:51), by = year), class = "druid_error_groups"
  )
})

test_that("the limits hold, and tiny or empty tables give a valid result", {
  found <- key_differences(titanic_counts, by = Survived, counts = Freq, n = 1)
  expect_equal(as.list(glance(found)[c("findings", "more")]), list(findings = 1L, more = TRUE))
  expect_true(
    all(
      key_differences(titanic_counts, by = Survived, counts = Freq, max_length = 0)$body == "TRUE"
    )
  )
  expect_true(
    all(
      mentions(
        key_differences(titanic_counts, by = Survived, counts = Freq, head_cols = Sex)$head, "Sex"
      )
    )
  )
  types <- vapply(found, typeof, "")
  frames <- list(
    data.frame(x = 1), data.frame(x = NA), data.frame(x = c("a", "b"), y = c(Inf, NaN))
  )
  for (frame in frames) {
    none <- key_differences(frame, frame[1, , drop = FALSE])
    expect_identical(vapply(none, typeof, ""), types)
    expect_output(print(none), "No significant difference")
    expect_output(print(summary(none)), "column")
    expect_equal(nrow(tidy(none)), 0)
  }
  for (bad in list(list(n = 0), list(alpha = 1), list(max_length = 9), list(min_support = 0.1))) {
    expect_error(
      do.call(key_differences, c(list(mtcars, mtcars), bad)), names(bad),
      class = "druid_error_argument"
    )
  }
  withr::local_options(druid.max_memory = 1000)
  expect_error(key_differences(mtcars, by = am), class = "druid_error_memory")
})

test_that("a result stays one only while its rows are findings, and holds no rows of the data", {
  data <- cbind(customers(3000, 9), side = 1:2, note = paste0("secret", 1:3000))
  data$age <- data$age + 5 * data$side
  data$income[data$side == 1 & data$region == "a"] <- NA
  attr(data$age, "label") <- "Age at <entry> | years"
  found <- suppressMessages(key_differences(data, by = side))
  expect_length(grepRaw("secret", serialize(found, NULL)), 0)
  expect_output(print(found), "Age at <entry> | years", fixed = TRUE)
  expect_output(print(found[2, ]), "1 of 2 key differences")
  expect_s3_class(found[2:1, ], "druid_differences")
  for (changed in list(found[1:3], within(found, hits1 <- 0), rbind(found, found))) {
    expect_identical(class(changed), class(tibble::tibble()))
  }
  expect_equal(as.vector(Matrix::colSums(rule_matrix(found, data))), found$hits1 + found$hits2)
  intervals <- confint(found)
  expect_true(all(intervals$lower * intervals$upper > 0))
  expect_true(all(intervals$lower < confint(found, adjust = FALSE)$lower))
  skip_if_not_installed("knitr")
  expect_match(knitr::knit_print(found), "Age at \\<entry\\> &#124; years", fixed = TRUE)
  expect_match(knitr::knit_print(summary(found)), "finding 1")
})

test_that("every plot draws the figures of the result", {
  skip_if_not_installed("ggplot2")
  withr::local_pdf(NULL)
  found <- key_differences(berkeley, by = Gender, counts = Freq)
  expect_setequal(
    ggplot2::layer_data(ggplot2::autoplot(found))$x, c(found$confidence1, found$confidence2)
  )
  bars <- ggplot2::layer_data(ggplot2::autoplot(found, 2))
  expect_equal(sum(abs(bars$x - 89 / 108) < 1e-12), 1)
  many <- cbind(customers(3000, 1), year = 1:10)
  many$age[many$year == 3] <- NA
  results <- list(
    found, key_differences(many, by = year), key_differences(mixed_examples(900, 1), by = class),
    key_differences(berkeley, by = Gender, counts = Freq, outcome = Admit),
    key_differences(trial_rows(2000, 1), by = arm, outcome = revenue)
  )
  for (result in results) {
    expect_silent(plot(result))
    for (i in seq_len(nrow(result))) expect_silent(plot(result, i))
  }
  expect_silent(plot(key_differences(mtcars, mtcars)))
  expect_error(plot(found, 3), class = "druid_error_argument")
})

test_that("values that one population has in a small segment alone are placed there", {
  data <- customers(5000, 21)
  is_changed <- seq_len(5000) %% 2 == 0 & data$income > quantile(data$income, 0.98)
  data$spend[is_changed] <- 100 * data$spend[is_changed]
  found <- key_differences(data[c(FALSE, TRUE), ], data[c(TRUE, FALSE), ])
  # Within the segment, each side of the head fills one population, so either may be the rarer.
  expect_match(paste(found$body, found$head), "^income >=? [0-9e+]+ spend [<>]=? [0-9e+]+$")
  expect_gt(abs(found$confidence1 - found$confidence2), 0.8)
})
