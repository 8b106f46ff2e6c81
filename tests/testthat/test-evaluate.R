people <- function(n = 200) {
  data.frame(
    job = sample(c("nurse", "cook", "pilot", NA), n, TRUE),
    grade = factor(
      sample(c("low", "mid", "high"), n, TRUE), c("low", "mid", "high"), ordered = TRUE
    ),
    age = replace(sample(-5:70, n, TRUE), 1:5, NA),
    score = sample(c(-Inf, 0.1, 1 / 3, NaN, Inf), n, TRUE),
    day = as.Date("2024-01-01") + sample(90, n, TRUE),
    time = as.POSIXct("2024-01-01", tz = "UTC") + 3600 * sample(90, n, TRUE),
    paid = sample(c(TRUE, FALSE, NA), n, TRUE)
  )
}

test_that("every accepted form counts what R would", {
  withr::local_seed(1)
  df1 <- people()
  df2 <- people()
  terms <- c(
    'job == "cook"', 'job != "cook"', 'job %in% c("cook", "pilot", "nobody")', 'job == "nobody"',
    'grade >= "mid"', 'grade < "high"', 'grade != "low"', "age > -2", "(30 <= age)", "age != 40L",
    "age %in% c(1, 2, 3)", "age >= 10 & age < 50", "age > 50 & age < 10", "score == Inf",
    "score > -Inf", "score <= 0.1", 'day < as.Date("2024-02-15")', 'day >= "2024-02-15"',
    'time > as.POSIXct("2024-01-02 06:00:00", tz = "UTC")', "paid == TRUE", "paid != 0"
  )
  bodies <- c(terms, "TRUE", "is.na(job)", "!is.na(age)", 'job %in% c("cook", NA)')
  rules <- data.frame(
    body = paste(sample(bodies, 300, TRUE), "&", bodies), head = sample(terms, 300, TRUE)
  )
  result <- evaluate_rules(rules, df1, df2)
  expect_equal(bare(result)[1:2], rules)
  expect_text_gives_counts(result, df1, df2)
  expect_text_gives_counts(evaluate_rules(rules, df1, df2, missing = "level"), df1, df2, "level")
})

test_that("mined rules keep the search's correction on its rows, and only there", {
  withr::local_seed(2)
  frames <- random_frames(6, c(20000, 500))
  fresh <- lapply(frames, function(frame) frame[-(1:50), ])
  evaluate <- function(rules, frames) evaluate_rules(rules, frames[[1]], frames[[2]])
  for (missing in c("omit", "level")) {
    rules <- druid(frames[[1]], frames[[2]], min_power = 0.2, missing = missing)
    expect_gt(sum(rules$p_body < 1, na.rm = TRUE), 0)
    again <- evaluate(rules[1:10, ], frames)
    expect_identical(bare(again), bare(rules[1:10, ]))
    expect_identical(confint(again), confint(rules, 1:10))
    expect_output(print(again, width = 200), "search's correction stands")
    expect_equal(evaluate(rules, rev(frames))$p_adjusted, rules$p_adjusted)

    held <- evaluate(rules, fresh)
    expect_equal(held$p_adjusted, pmin(1, nrow(rules) * held$p_value))
    expect_identical(evaluate(held[1:2, ], fresh)$p_adjusted, held$p_adjusted[1:2])
    expect_identical(bare(evaluate(held, frames)), bare(rules))
  }
})

test_that("a CSV file keeps its direction, its missing values and its correction", {
  data <- tangled_groups(3, n = 600)
  file <- withr::local_tempfile(fileext = ".csv")
  for (missing in c("omit", "level")) {
    rules <- druid(data, by = group, groups = c("y", "x"), missing = missing)
    write.csv(rules, file)
    again <- expect_silent(evaluate_rules(read.csv(file), data, by = group))
    expect_true(all(again$same_direction))
    expect_equal(
      bare(again)[c("cases1", "p_adjusted", "p_body")],
      bare(rules)[c("cases2", "p_adjusted", "p_body")], ignore_attr = TRUE
    )
  }
  fresh <- tangled_groups(4, n = 600)
  expect_message(
    unknown <- evaluate_rules(read.csv(file), fresh, by = group), class = "druid_message_direction"
  )
  expect_true(all(is.na(unknown$same_direction)))
  told <- evaluate_rules(read.csv(file), fresh, by = group, groups = c("y", "x"))
  expect_identical(tidy(told), tidy(evaluate_rules(rules, fresh)))
})

test_that("the verbs take key differences, or say why not", {
  data <- transform(tangled_groups(1, n = 1000), w = 1:2)
  found <- key_differences(data[-8], by = group)
  expect_gt(nrow(found), 1)
  again <- evaluate_rules(found, data)
  expect_identical(
    bare(again)[c("p_adjusted", "p_body", count_columns)],
    bare(found)[c("p_adjusted", "p_body", count_columns)]
  )
  expect_output(print(again, width = 300), "correction of `key_differences\\(\\)` stands")
  fresh <- evaluate_rules(found, data[1:500, ])
  expect_equal(fresh$p_adjusted, pmin(1, nrow(found) * fresh$p_value))

  weighted <- key_differences(data, by = group, weights = w)
  expect_message(again <- evaluate_rules(weighted, data), class = "druid_message_design")
  expect_identical(again$p_adjusted, weighted$p_adjusted)
  expect_message(fresh <- evaluate_rules(weighted, data[1:500, ]), "weights")
  expect_output(print(fresh, width = 300), "found with weights")

  expect_error(distinct_rules(found, data), "distinct already", class = "druid_error_rules")
  expect_error(explain_rule(found, data, rule = 1), "key_differences", class = "druid_error_rules")
  skip_if_not_installed("arules")
  expect_equal(arules::quality(as_arules(found, data))$p_adjusted, found$p_adjusted)
})

test_that("rules read back from a CSV file keep their meaning and direction", {
  frames <- plain_frames()
  file <- withr::local_tempfile(fileext = ".csv")
  for (max_length in 0:1) {
    rules <- druid(frames[[1]], frames[[2]], max_length = max_length)
    write.csv(rules, file, row.names = FALSE)
    read <- read.csv(file, stringsAsFactors = TRUE)
    again <- evaluate_rules(read, frames[[1]], frames[[2]])
    expect_equal(bare(again)[1:13], bare(rules)[1:13])
    expect_true(all(again$same_direction))
    expect_false(any(evaluate_rules(read, frames[[2]], frames[[1]])$same_direction))
  }
  expect_true(all(is.na(evaluate_rules(read[1:2], frames[[1]], frames[[2]])$same_direction)))
})

test_that("by, groups and counts work as in druid(), and direction follows the groups", {
  titanic <- as.data.frame(Titanic)
  rules <- druid(titanic, by = Class, groups = c("Crew", "1st"), counts = Freq)
  again <- evaluate_rules(rules, titanic, by = Class, counts = Freq)
  expect_equal(rule_keys(again), rule_keys(rules))
  reversed <- evaluate_rules(rules, titanic, by = Class, groups = c("1st", "Crew"), counts = Freq)
  expect_equal(reversed$hits1, rules$hits2)
  expect_true(all(reversed$same_direction))
})

test_that("a head that tests for missing values has every row as a case", {
  frame <- data.frame(x = c(1, NA, NA, 4))
  result <- evaluate_rules(
    data.frame(body = TRUE, head = "is.na(x)"), frame, frame[-2, , drop = FALSE]
  )
  expect_equal(unlist(bare(result)[count_columns], use.names = FALSE), c(4, 2, 3, 1))
})

test_that("a rule with no cases, and no rules at all, give a valid table", {
  frames <- plain_frames()
  result <- evaluate_rules(
    data.frame(body = 'group == "w"', head = 'x == "a"'), frames[[1]], frames[[2]]
  )
  expect_identical(
    c(result$power, result$confidence1, result$p_value, result$p_body), c(NA, NA, 1, 1)
  )
  expect_output(print(result), "None is significant")
  expect_identical(bare(evaluate_rules(result[0, ], frames[[1]], frames[[2]])), bare(result[0, ]))
})

test_that("any other code is refused, and never run", {
  file <- withr::local_tempfile()
  run <- sprintf("file.create(%s)", encodeString(file, quote = '"'))
  frames <- plain_frames()
  bodies <- c(
    run, paste("x ==", run), sprintf("x %%in%% c(%s)", run), sprintf("x == as.Date(%s)", run),
    paste("TRUE;", run), sprintf("is.na(%s)", run), 'x == "a" | x == "b"', 'x == "a" && TRUE',
    '!(x == "a")', "x == group", "x", "FALSE", "1 == 1", "x == NA", "x == NULL", "x %in% 1:3", "",
    "x ==", NA, 'x %in% c("a", )', 'x %in% c("a", 1)', "`==`(x, )", "is.na()",
    'x == as.Date("soon")',
    'x == as.POSIXct("2024-01-01")', "x == 1i", "(function() 1)()", strrep("(", 100),
    paste("x ==", strrep("1 + ", 1e5), "1")
  )
  for (body in bodies) {
    rule <- data.frame(body = body, head = 'x == "a"')
    expect_error(evaluate_rules(rule, frames[[1]], frames[[2]]), class = "druid_error_rule_text")
  }
  expect_false(file.exists(file))
})

test_that("rules that do not fit the data are errors that name the cause", {
  frames <- plain_frames()
  evaluate <- function(body, head = 'x == "a"') {
    evaluate_rules(data.frame(body, head), cbind(frames[[1]], n = 1), cbind(frames[[2]], n = 1))
  }
  expect_error(evaluate("age > 3"), '"age".*`df1`', class = "druid_error_missing_column")
  expect_error(evaluate('x < "b"'), '"x".*no order', class = "druid_error_column_types")
  expect_error(evaluate('n == "1"'), '"n".*numbers.*text', class = "druid_error_column_types")
  expect_error(evaluate("TRUE", 'x == "a" & n == 1'), "one column", class = "druid_error_rule_text")
  expect_error(evaluate("TRUE", "TRUE"), "one column", class = "druid_error_rule_text")
  expect_error(evaluate_rules(frames[[1]], frames[[2]]), "body", class = "druid_error_rules")
})

test_that("fresh data that spells a value in two ways gets a warning", {
  rule <- data.frame(body = "TRUE", head = 'x == "Yes"')
  expect_warning(
    evaluate_rules(rule, data.frame(x = c("Yes", "No")), data.frame(x = c("yes", "No"))),
    class = "druid_warning_spelling"
  )
})

test_that("a few of a search's columns are enough to know its rows", {
  data <- tangled_groups(1)
  rules <- druid(data, by = group)[1:5, ]
  for (figures in list("p_value", c("confidence1", "confidence2"), count_columns)) {
    again <- evaluate_rules(rules[c("body", "head", figures, "p_adjusted")], data, by = group)
    expect_equal(again$p_adjusted, rules$p_adjusted)
  }
})

test_that("populations that are not those of the rules have no direction to keep", {
  rules <- druid(titanic_counts, by = Survived, counts = Freq, body_cols = Sex, head_cols = Class)
  expect_message(
    other <- evaluate_rules(rules, titanic_counts, by = Age, counts = Freq),
    class = "druid_message_direction"
  )
  expect_true(all(is.na(other$same_direction)))

  data <- tangled_groups(1)
  expect_error(evaluate_rules(key_differences(data, by = group, outcome = f), data), "means")
  data$group <- rep(1:3, 100)
  expect_error(evaluate_rules(key_differences(data, by = group), data), "Choose two")
})
