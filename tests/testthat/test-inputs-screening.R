plain <- data.frame(
  g = rep(c("a", "b"), each = 200), x = rep(c("u", "v", "u", "v"), c(150, 50, 50, 150))
)
with_column <- function(...) cbind(plain, data.frame(..., check.names = FALSE))

# Each gives the text of its rules.
verbs <- list(
  druid = function(data) unlist(druid(data, by = g)[c("body", "head")]),
  key = function(data) unlist(as.data.frame(key_differences(data, by = g))[c("body", "head")]),
  ripper = function(data) withr::with_seed(1, ripper(g ~ ., data)$rules$body),
  one_r = function(data) one_r(g ~ ., data)$rules$body,
  ensemble = function(data) withr::with_seed(1, rule_ensemble(g ~ ., data)$rules$body)
)

identifiers <- withr::with_seed(1, list(
  with_column(id = 1:400), with_column(case = 0:399 + 0), with_column(pupil = 5001:5400),
  with_column(customerID = sort(sample(1e9, 400))), with_column(row = sort(sample(900, 400))),
  with_column(name = paste0("k", c(1, 1:399))), with_column(name = factor(paste0("k", 1:400))),
  with_column(name = c(paste0("k", 1:380), rep("unknown", 10), rep(NA, 10)))
))

test_that("row numbers and nearly distinct text are left out by every verb, with a message", {
  for (verb in verbs) {
    expected <- verb(plain)
    for (data in identifiers) {
      expect_message(text <- verb(data), names(data)[[3]], class = "druid_message_identifier")
      expect_identical(text, expected)
    }
  }
  expect_message(
    druid(cbind(plain[1:200, ], n = 1:200), cbind(plain[201:390, ], n = 1:190)), '"n"',
    class = "druid_message_identifier"
  )
  long <- data.frame(g = 1:2, id = 1:30000, name = paste0("k", 1:30000))
  expect_message(rules <- druid(long, by = g), '"id" and "name"')
  expect_equal(nrow(rules), 0)
  expect_message(expect_equal(nrow(rule_ensemble(g ~ ., long)$rules), 0), '"id" and "name"')
  expect_message(expect_equal(nrow(key_differences(long, by = g)), 0), '"id" and "name"')
})

test_that("dates, measurements and repeated rows are no identifiers", {
  kept <- list(
    with_column(z = as.Date("2020-01-01") + 1:400), with_column(z = 1:400 + 0.5),
    with_column(z = (1:400)^2), with_column(z = c(1:200, 1001:1200)), with_column(z = 1621:2020),
    with_column(z = as.difftime(1:400, units = "secs")), with_column(z = ordered(1:400))
  )
  for (data in kept) {
    for (verb in verbs[-2]) expect_no_message(verb(data))
  }
  expect_match(verbs$ripper(kept[[4]]), "^z ")
  expect_no_message(druid(with_column(id = 1:400, n = 3), by = g, counts = n))
})

test_that("an identifier is used if it is named", {
  data <- identifiers[[1]]
  wanted <- c("id", "x")
  pass_on <- function(columns) druid(data, by = g, head_cols = {{ columns }})
  expect_silent(found <- list(
    druid(data, by = g, head_cols = c(id, x)), druid(data, by = g, body_cols = "id"),
    druid(data, by = g, head_cols = all_of(wanted)), pass_on(c(x, id)),
    druid(data, by = g, bins = list(id = 200)), key_differences(data, by = g, head_cols = id)
  ))
  for (rules in found) expect_match(rules$head, "^id ", all = FALSE)
  expect_match(expect_silent(ripper(g ~ . + id, data))$rules$body, "^id ")
  expect_message(druid(data, by = g, head_cols = !x), class = "druid_message_identifier")
})

test_that("numbers held as text get a warning with the column, the stray text and the cure", {
  z <- rep(c(1:50, 1001:1050) + 0.5, each = 4)
  texts <- list(
    '"\\?".*as.numeric' = replace(z, 123, "?"), '"n/a"' = factor(replace(z, 7, "n/a")),
    '"\\$1.5".*parse_number' = paste0("$", z), '"1,001.5"' = prettyNum(z, big.mark = ","),
    '"1,5"' = sub(".", ",", z, fixed = TRUE), '"1.5%"' = paste0(z, "%"), "factor" = paste(z)
  )
  for (pattern in names(texts)) {
    for (verb in verbs) {
      expect_warning(
        verb(with_column(z = texts[[pattern]])), paste0('(?s)"z".*', pattern), perl = TRUE,
        class = "druid_warning_numbers_as_text"
      )
    }
  }
  days <- with_column(day = format(as.Date("2020-01-01") + 1:400))
  expect_warning(suppressMessages(druid(days, by = g)), "as.Date")
  codes <- list(factor(z), sprintf("%05d", 2 * z), paste0("k", z), c(1:7, "?"))
  for (z in codes) expect_silent(druid(with_column(z), by = g))
})

test_that("a lazy table is screened as the collected one is", {
  skip_if_not_installed("dbplyr")
  skip_if_not_installed("RSQLite")
  con <- withr::local_db_connection(DBI::dbConnect(RSQLite::SQLite()))
  others <- list(
    with_column(z = (1:400)^2), with_column(z = replace(1:400, 9, 9.5)),
    with_column(z = replace(rep(1:100, 4), 400, "?")),
    data.frame(g = 1:2, x = c("u", "v"), id = c(rep(NA, 2500), 1:500))
  )
  for (data in c(identifiers, others)) {
    lazy <- dplyr::copy_to(con, data, overwrite = TRUE)
    said <- lapply(list(lazy, data), function(data) evaluate_promise(druid(data, by = g)))
    expect_equal(said[[1]][c("warnings", "messages")], said[[2]][c("warnings", "messages")])
    expect_same_rules(said[[1]]$result, said[[2]]$result)
  }
})
