test_that("values are matched by label, whatever holds them", {
  frames <- plain_frames()
  expected <- do.call(druid, frames)
  frames[[1]]$x <- factor(frames[[1]]$x, c("unused", "b", "a"))
  frames[[2]]$group <- factor(frames[[2]]$group, c("v", "u"), ordered = TRUE)
  expect_same_rules(do.call(druid, frames), expected)
  expect_setequal(
    heads_of(factor(c("a", "b")), factor(c("b", "c"))), sprintf('x == "%s"', letters[1:3])
  )
})

test_that("logical columns and numbers with few values give a condition for each value", {
  expect_setequal(heads_of(c(TRUE, NA), c(FALSE, TRUE)), c("x == TRUE", "x == FALSE"))
  expect_setequal(heads_of(1:7, c(1, 7)), paste("x ==", 1:7))
  expect_setequal(
    heads_of(c(-0, 1 / 3), c(0, Inf)), c("x == 0", "x == 0.3333333333333333", "x == Inf")
  )
  expect_setequal(heads_of(c(TRUE, FALSE), c("TRUE", "TRUE")), c("x == TRUE", "x == FALSE"))
  expect_setequal(heads_of(c(TRUE, FALSE), c(1, 1)), c("x == 1", "x == 0"))
  expect_length(heads_of(0.1 + 0.2, 0.3), 1)
})

test_that("other numbers are cut near the pooled quantiles, at round values", {
  expect_setequal(
    heads_of(1:50, 51:100), c("x < 25", "x >= 25 & x < 50", "x >= 50 & x < 75", "x >= 75")
  )
  expect_setequal(heads_of(c(-Inf, 2:50, NaN), c(51:99, Inf), bins = 2), c("x < 50", "x >= 50"))

  withr::local_seed(1)
  for (scale in c(1e-200, 1, 1e7, 1e300)) {
    rules <- all_rules(
      data.frame(x = scale * rlnorm(900)), data.frame(x = scale * rlnorm(100)), bins = 5
    )
    expect_true(all(abs(rules$hits1 + rules$hits2 - 200) <= 25))
    expect_no_match(rules$head, "[1-9][0-9.]{3}[1-9]")
  }
})

test_that("long columns, which are not sorted, are cut at the ranks that sorting gives", {
  withr::local_seed(3)
  columns <- list(
    rnorm(9000), exp(rnorm(9000, sd = 40)), c(rep(0, 6000), rexp(3000)), sample(1e5, 9000, TRUE),
    c(rep(c(-Inf, Inf, NA), 300), runif(8100) * 1e-310)
  )
  for (x in columns) {
    x <- sample(x)
    frequencies <- as.double(sample(3, 9000, TRUE))
    halves <- function(x) unname(split(x, rep(1:2, 4500)))
    cells <- list(values = halves(x), frequencies = halves(frequencies), engine = engine())
    cuts <- setdiff(cpp_bin_numbers(cells, "number", 12, 7)$points, 0)
    sorted <- sort(rep(x, frequencies))
    sorted <- sorted[sorted != 0]
    expect_length(cuts, 6)
    expect_true(all(cuts > sorted[((100 * 1:6 - 6) * length(sorted)) %/% 700]))
    expect_true(all(cuts <= sorted[((100 * 1:6 + 6) * length(sorted)) %/% 700 + 1]))
  }
})

test_that("a value that fills most rows gets its own bin, and the rest are still binned", {
  expect_setequal(
    heads_of(c(rep(0, 500), 1:50), 51:100),
    c("x == 0", "x > 0 & x < 25", "x >= 25 & x < 50", "x >= 50 & x < 75", "x >= 75")
  )
  expect_setequal(
    heads_of(c(rep(40, 500), 1:39), 41:101, bins = 2),
    c("x < 40", "x == 40", "x > 40 & x < 50", "x >= 50")
  )
})

test_that("dates and times are written as calls that mean the same in any time zone", {
  days <- as.Date("2024-01-01") + 0:99
  expect_match(heads_of(days[1:50], days[51:100]), 'x (<|>=) as.Date\\("2024-..-.."\\)')
  expect_length(heads_of(days[1:2] + 0.5, .Date(Inf)), 3)

  # The clocks went back during these hours.
  times <- as.POSIXct("2023-10-29", tz = "Europe/London") + 1800 * 0:99
  rules <- withr::with_timezone(
    "Asia/Tokyo", all_rules(data.frame(x = times[1:50]), data.frame(x = times[51:100]))
  )
  withr::local_timezone("America/Chicago")
  expect_text_gives_counts(rules, data.frame(x = times[1:50]), data.frame(x = times[51:100]))
  expect_length(heads_of(times[1:6], times[7] + 0.123), 7)
  expect_match(heads_of(.POSIXct(1e9 + 1:20), .POSIXct(1e9)), 'tz = "UTC"')
  expect_equal(
    heads_of(as.POSIXlt(times[1]), times[1]), 'x == as.POSIXct("2023-10-29", tz = "Europe/London")'
  )
})

test_that("a column of two types is an error that names both", {
  expect_error(
    heads_of(1:2, c("1", "1,5")), '"x" holds numbers in `df1` but text in `df2`.*"1,5"',
    class = "druid_error_column_types"
  )
  expect_error(
    heads_of(Sys.Date(), "2024-01-01"), "dates.*text", class = "druid_error_column_types"
  )
  expect_error(
    heads_of(c(TRUE, FALSE), c("t", "f")), "TRUE or FALSE.*text", class = "druid_error_column_types"
  )
  expect_error(
    heads_of(as.difftime(1, units = "hours"), 60), "durations.*numbers",
    class = "druid_error_column_types"
  )
})

test_that("labelled columns go by code, print by label, and lose their declared missing codes", {
  skip_if_not_installed("haven")
  frame <- function(codes, labels = c(Agree = 1, Disagree = 2, Refused = 9)) {
    tibble::tibble(x = haven::labelled_spss(codes, labels, na_values = 9, na_range = c(97, 99)))
  }
  rules <- all_rules(frame(c(1, 1, 2, 9, 98)), frame(c(1, 2, 2)))
  expect_setequal(rules$head, c("x == 1", "x == 2"))
  expect_equal(rules$cases1, c(3, 3))
  expect_output(print(rules), "x = Agree")
  expect_equal(evaluate_rules(rules, frame(c(1, 9)), frame(2))$cases1, c(1, 1))
  expect_error(
    all_rules(frame(1), frame(1, c(Disagree = 1))), "Agree", class = "druid_error_value_labels"
  )

  regions <- haven::labelled(1:20, setNames(1:20, letters[1:20]))
  expect_length(heads_of(regions, regions), 20)
  by_label <- druid(cbind(frame(c(1, 2, 2)), y = 1:3), by = x, groups = c("Disagree", "1"))
  expect_equal(record_of(by_label)$populations, c("Disagree", "Agree"))
})

test_that("64-bit integers are numbers, or labels if a double cannot hold them", {
  skip_if_not_installed("bit64")
  expect_setequal(heads_of(bit64::as.integer64(c(1, 3e9)), c(1, 1)), c("x == 1", "x == 3000000000"))
  large <- bit64::as.integer64(c("9007199254740993", "9007199254740992"))
  expect_length(heads_of(large, large), 2)
})

test_that("spellings that may be one value get a warning that names both", {
  spelt <- function(one, other) druid(data.frame(x = c(one, "No")), data.frame(x = c(other, "No")))
  expect_warning(spelt("Yes", "yes"), '"x".*"Yes".*"yes"', class = "druid_warning_spelling")
  pairs <- list(
    c("Yes", "Yes "), c("a b", "a\u00a0b"), c("\u00e9", "e\u0301"), c("", NA), c("N/A", NA),
    c("?", ""),
    c("2024-01-31", "31/01/2024"), c("2024-01-31", "31 January 2024"), c("01234", "1234"),
    c("1.5", "1,5")
  )
  for (pair in pairs) expect_warning(spelt(pair[[1]], pair[[2]]), class = "druid_warning_spelling")
  expect_silent(spelt(c("AA", "aa"), c("AA", "aa")))
  expect_silent(spelt("Yes", "Maybe"))
  expect_silent(spelt("2024-01-02", "2024-02-01"))
})

test_that("encodings and locales do not split a value", {
  utf8 <- c("caf\u00e9", "\u4e2d\u6587")
  latin1 <- iconv(utf8[[1]], "UTF-8", "latin1")
  skip_if_not(l10n_info()$`UTF-8`)
  expect_setequal(heads_of(utf8, latin1), sprintf('x == "%s"', utf8))
  rules <- all_rules(setNames(data.frame(utf8), utf8[[1]]), setNames(data.frame(latin1), latin1))
  expect_output(print(rules), paste(utf8[[1]], "=", utf8[[2]]))
  expect_error(heads_of(utf8, "caf\xe9"), '"x" of `df2`.*latin1', class = "druid_error_encoding")

  withr::local_locale(c(LC_CTYPE = "C", LC_COLLATE = "C"))
  undeclared <- rawToChar(charToRaw(utf8[[1]]))
  expect_length(heads_of(utf8, latin1), 2)
  expect_length(heads_of(utf8, undeclared), 2)
  frame <- list2DF(setNames(list(c(utf8, utf8[[1]])), utf8[[1]]))
  expect_setequal(evaluate_rules(rules, frame, frame)$hits1, 1:2)
  expect_setequal(evaluate_rules(all_rules(frame, frame), frame, frame)$hits1, 1:2)
})

awkward <- c(
  "a b", "a=b", "a,b", "a & b", "?", "it's", '"q"', "`t`", "back\\slash", "line\nbreak", "{stop()}",
  "NA", "TRUE", "if", "power", "1st", "%in%", "%s", " ", "\\u0041", "_", ".1"
)

test_that("awkward names and labels stay as they are", {
  expect_length(heads_of(c(awkward, ""), c(awkward, "")), length(awkward) + 1)
  for (name in c(awkward, if (l10n_info()$`UTF-8`) c("\u00e2ge", "\ufeffid"))) {
    frames <- lapply(plain_frames(), setNames, c("group", name))
    rules <- do.call(druid, frames)
    expect_text_gives_counts(rules, frames[[1]], frames[[2]])
    expect_equal(rule_keys(evaluate_rules(rules, frames[[1]], frames[[2]])), rule_keys(rules))
    expect_output(print(rules), "outstanding")
  }
  braces <- function(x) setNames(data.frame(x), "{stop()}")
  expect_error(
    druid(braces(1), braces("{a}")), "{stop()}", fixed = TRUE, class = "druid_error_column_types"
  )
  expect_warning(druid(braces("{A}"), braces("{a}")), "{A}", fixed = TRUE)
})

test_that("missing cells are left out, or are a value if asked", {
  x <- c("a", NA, NA)
  expect_equal(heads_of(x, addNA(x)), 'x == "a"')
  expect_setequal(heads_of(x, x, missing = "level"), c('x == "a"', "is.na(x)"))
  expect_setequal(heads_of(x, addNA(x), missing = "level"), c('x == "a"', "x %in% NA"))
  expect_setequal(heads_of(c(1, NaN), NA, missing = "level"), c("x == 1", "is.na(x)"))
  for (known in list("a", 1:20, Sys.Date())) expect_length(heads_of(known, c(NA, NA)), 0)
  expect_length(heads_of(NA_real_, NA_real_), 0)
})

test_that("for random awkward frames, each rule's text gives its counts", {
  withr::local_seed(2)
  makers <- list(
    function(n) sample(sample(awkward, 3), n, TRUE),
    function(n) addNA(factor(sample(c(awkward[1:2], NA), n, TRUE))),
    function(n) runif(n) < 0.3,
    function(n) sample(c(-1, 0, 0.1, 1e-310, 2^53, Inf), n, TRUE),
    function(n) rnorm(n) * 10^sample(-20:20, 1),
    function(n) ifelse(runif(n) < 0.7, 0, rnorm(n)),
    function(n) sample(c(-Inf, Inf, NaN, 1:30), n, TRUE, c(9, 9, 1, rep(1, 30))),
    function(n) sample(.Machine$integer.max, n),
    function(n) as.Date("1969-12-01") + sample(500, n, TRUE),
    function(n) .POSIXct(runif(n, 0, 10^sample(9, 1)), "Australia/Lord_Howe")
  )
  for (i in 1:40) {
    chosen <- setNames(sample(makers, 3), sample(awkward, 3))
    frames <- lapply(sample(5:80, 2), function(n) {
      list2DF(lapply(chosen, function(make) replace(make(n), runif(n) < 0.1, NA)))
    })
    missing <- sample(c("omit", "level"), 1)
    rules <- suppressWarnings(
      druid(frames[[1]], frames[[2]], missing = missing, bins = sample(2:5, 1), min_power = 0.1),
      classes = "druid_warning_spelling"
    )
    expect_text_gives_counts(rules, frames[[1]], frames[[2]], missing)
    again <- suppressWarnings(
      evaluate_rules(rules, frames[[1]], frames[[2]]), classes = "druid_warning_spelling"
    )
    expect_equal(bare(again)[1:13], bare(rules)[1:13])
  }
})

test_that("one file read by read.csv() and by readr gives no rule, or a message that says why", {
  skip_if_not_installed("readr")
  file <- withr::local_tempfile(fileext = ".csv")
  compare <- function(lines) {
    writeLines(lines, file)
    druid(read.csv(file), readr::read_csv(file, show_col_types = FALSE))
  }
  expect_equal(nrow(expect_silent(compare(c("a,b,c,d", "x,1,TRUE,", "y,2.7,FALSE,", "x,,,")))), 0)
  expect_warning(compare(c("a,b", "x,1", ",2")), class = "druid_warning_spelling")
  expect_warning(compare(c("a,b", " x,1", "y,2")), class = "druid_warning_spelling")
  expect_warning(
    compare(c("first name,2nd,b", "x,1,1")), '"first.name" with "first name".*"X2nd" with "2nd"'
  )
  expect_error(compare(c("day", "2024-01-31")), "text.*dates", class = "druid_error_column_types")
})
