# A data frame or matrix as a plain data frame with usable names. No column is copied.
as_frame <- function(x, arg, call) {
  if (is.matrix(x) && is.atomic(x) && !is.table(x)) {
    names <- colnames(x)
    x <- as.data.frame(x, stringsAsFactors = FALSE)
    names(x) <- names %||% names(x)
  }
  if (!is.data.frame(x)) {
    stop_druid(
      c(
        "{.arg {arg}} must be a data frame, not {.obj_type_friendly {x}}.",
        i = if (is.table(x)) "Convert it with {.fn as.data.frame}, and give {.code counts = Freq}."
      ),
      "data", call
    )
  }
  columns <- .subset(x, seq_along(x))
  names(columns) <- as_text(names2(columns), "The names", arg, call)
  check_names(names(columns), arg, call)
  new_data_frame(columns, n = .row_names_info(x, 2L))
}

check_names <- function(names, arg, call) {
  refuse <- function(message, bad) stop_druid(message, "names", call)
  if (!all(nzchar(names))) {
    refuse("Column {bad} of {.arg {arg}} has no name.", match("", names))
  }
  if (anyDuplicated.default(names) > 0) {
    refuse("{.arg {arg}} has more than one column named {.val {bad}}.", names[duplicated(names)][1])
  }
  dotted <- names[startsWith(names, "..")]
  if (length(dotted) > 0 && any(reserved <- grepl("^[.][.]([.]|[0-9]+)$", dotted))) {
    refuse("Rename {.val {bad}} in {.arg {arg}}: R cannot refer to that name.", dotted[reserved][1])
  }
}

as_text <- function(x, what, arg, call) {
  if (cpp_are_ascii(x)) {
    return(x)
  }
  encoding <- Encoding(x)
  invalid <- !validEnc(x) | encoding == "bytes"
  if (any(invalid)) {
    stop_druid(
      c(
        "{what} of {.arg {arg}} must be valid text,
         unlike {encodeString(x[invalid][1], quote = '\"')}.",
        i = "Read the file again with its own encoding, such as {.val latin1}."
      ),
      "encoding", call
    )
  }
  if (any(latin1 <- encoding == "latin1")) {
    x[latin1] <- enc2utf8(x[latin1])
  }
  x
}

find_columns <- function(names, frame, arg, call) {
  positions <- match_text(names, names(frame))
  if (anyNA(positions)) {
    stop_druid(
      "The rules need {.val {names[is.na(positions)]}}, but {.arg {arg}} has no such column{?s}.",
      "missing_column", call
    )
  }
  positions
}

# What strings are matched and sorted by. R's radix sort refuses text whose encoding is undeclared,
# as read.csv() leaves it. A C locale gives such bytes no meaning, so R would tell them from the
# same text declared as UTF-8.
text_key <- function(x) {
  if (!is.character(x) || cpp_are_ascii(x)) {
    return(x)
  }
  locale <- l10n_info()
  if (locale$MBCS || locale$`Latin-1`) {
    return(enc2utf8(x))
  }
  if (any(utf8 <- validUTF8(x))) {
    Encoding(x[utf8]) <- "UTF-8"
  }
  x
}

match_text <- function(x, table) {
  if (identical(x, table)) match(x, table) else match(text_key(x), text_key(table))
}

# A column as the encoder sees it: its `kind`, and `values` that the core can read in place. Text
# is integer codes into `labels`, which may repeat or hold NA, and whose text_key() is in `keys`.
read_column <- function(x, name, arg, call) {
  if (inherits(x, "factor")) {
    column <- text_column(x, attr(x, "levels"), name, arg, call)
    return(c(column, list(ordered = inherits(x, "ordered"), has_na_level = anyNA(column$labels))))
  }
  if (!isS4(x) && inherits(x, c("haven_labelled", "POSIXlt", "integer64"))) {
    return(read_wrapped_column(x, name, arg, call))
  }
  if (!is.null(attributes(x)) || !(is.numeric(x) || is.character(x) || is.logical(x))) {
    check_storage(x, name, arg, call)
  }
  if (is.character(x)) {
    coded <- cpp_code_strings(x)
    text_column(coded$values, coded$labels, name, arg, call)
  } else if (!is.object(x)) {
    list(kind = if (is.logical(x)) "logical" else "number", values = x)
  } else if (is_duration(x)) {
    read_duration_column(x)
  } else {
    units <- attr(x, "units", exact = TRUE)
    list(kind = value_kind(x), values = x, zone = attr(x, "tzone")[1], units = units)
  }
}

# Classes that only annotate or format the numbers that they store.
plain_number_classes <- c(
  "AsIs", "labelled", "impute", "avector", "hardhat_case_weights", "hardhat_frequency_weights",
  "hardhat_importance_weights", "pillar_num", "pillar_vctr", "formattable", "fs_bytes", "pseries",
  "psw", "causal_wts", "vctrs_vctr", "noquote", "ts", "table", "xtabs", "array", "matrix",
  "numeric", "double", "integer"
)

check_storage <- function(x, name, arg, call) {
  if (NCOL(x) != 1 || !typeof(x) %in% c("character", "logical", "integer", "double")) {
    class <- setdiff(oldClass(x), "AsIs")
    stop_druid(
      c(
        paste0(
          "Column {.val {name}} of {.arg {arg}} is {if (is.array(x)) 'a matrix' else typeof(x)}",
          if (length(class) > 0) ", of class {.cls {class[[1]]}}", "."
        ),
        i = "A column must hold one label, number, date or time in each row."
      ),
      "column", call
    )
  }
  unknown <- if (value_kind(x) == "number") setdiff(oldClass(x), plain_number_classes)
  if (length(unknown) > 0) {
    stop_druid(
      c(
        "Column {.val {name}} of {.arg {arg}} has class {.cls {unknown[[1]]}}, whose stored numbers
         may not be its values.",
        i = "Convert it to plain numbers, dates, times, durations or text, as with
             {.fn {converter(unknown[[1]])}}."
      ),
      "column", call
    )
  }
}

converter <- function(class) {
  switch(class,
    Period = ,
    Interval = "lubridate::as.duration",
    yearmon = ,
    yearqtr = "zoo::as.Date",
    "as.numeric"
  )
}

# There may be a label for every row, so those in ASCII are scanned only once.
text_column <- function(values, labels, name, arg, call) {
  keys <- labels <- as.character(labels)
  if (!cpp_are_ascii(labels)) {
    labels <- read_labels(labels, name, arg, call)
    keys <- text_key(labels)
  }
  list(kind = "text", values = values, labels = labels, keys = keys)
}

read_labels <- function(labels, name, arg, call) {
  as_text(as.character(labels), cli::format_inline("Column {.val {name}}"), arg, call)
}

value_kind <- function(x) {
  if (is.logical(x)) {
    "logical"
  } else if (is.character(x)) {
    "text"
  } else if (inherits(x, "Date")) {
    "date"
  } else if (inherits(x, "POSIXct")) {
    "time"
  } else if (is_duration(x)) {
    "duration"
  } else {
    "number"
  }
}

describe_kind <- function(kind, units = NULL) {
  words <- c(
    text = "text", logical = "TRUE or FALSE", number = "numbers", date = "dates",
    time = "date-times", duration = "durations"
  )
  paste(c(words[[kind]], if (kind == "number" && is_string(units)) c("of", units)), collapse = " ")
}

read_wrapped_column <- function(x, name, arg, call) {
  if (inherits(x, "POSIXlt")) {
    return(read_column(as.POSIXct(x), name, arg, call))
  }
  if (inherits(x, "integer64")) {
    check_installed("bit64", "to read 64-bit integers.")
    numbers <- suppressWarnings(bit64::as.double.integer64(x))
    fits <- all(abs(numbers) < 2^53, na.rm = TRUE)
    return(read_column(if (fits) numbers else bit64::as.character.integer64(x), name, arg, call))
  }
  codes <- as.vector(unclass(x))
  if (length(declared <- attr(x, "na_values")) > 0) {
    codes[codes %in% declared] <- NA
  }
  if (length(range <- attr(x, "na_range")) == 2) {
    codes[which(codes >= range[1] & codes <= range[2])] <- NA
  }
  column <- read_column(codes, name, arg, call)
  value_labels <- attr(x, "labels", exact = TRUE)
  column$value_labels <- value_labels[!is.na(value_labels)]
  column
}

is_blank <- function(column) {
  if (column$kind == "text") length(used_labels(column)) == 0 else all(is.na(column$values))
}

used_labels <- function(column) {
  labels <- column$labels[tabulate(column$values, length(column$labels)) > 0]
  labels[!is.na(labels)]
}

# Makes one column's readings in two frames the same kind, where R's `==` would agree anyway.
align_columns <- function(columns, name, args, call) {
  last <- columns[[length(columns)]]
  if (columns[[1]]$kind == last$kind) {
    # Hmisc notes the units of plain numbers, which cannot be converted.
    if (last$kind != "number" || length(unique(c(columns[[1]]$units, last$units))) < 2) {
      return(columns)
    }
  }
  for (i in 1:2) {
    recast <- recast_column(columns[[i]], columns[[3 - i]])
    if (!is.null(recast)) {
      columns[[i]] <- recast
      return(columns)
    }
  }
  stop_mixed_types(columns, name, args, call)
}

recast_column <- function(column, like) {
  if (is_blank(column)) {
    like$values <- rep(NA_integer_, length(column$values))
    like
  } else if (like$kind == "logical" && column$kind == "text") {
    if (all(used_labels(column) %in% c("FALSE", "TRUE"))) {
      list(kind = "logical", values = as.logical(column$labels)[column$values])
    }
  } else if (column$kind == "logical" && like$kind == "number") {
    if (all(like$values %in% c(0, 1, NA))) list(kind = "number", values = column$values)
  }
}

stop_mixed_types <- function(columns, name, args, call) {
  kinds <- vapply(columns, `[[`, "", "kind")
  stray <- if (setequal(kinds, c("text", "number"))) {
    labels <- used_labels(columns[[match("text", kinds)]])
    labels[is.na(suppressWarnings(as.numeric(labels)))]
  }
  stop_druid(
    c(
      "Column {.val {name}} holds {describe_kind(kinds[[1]], columns[[1]]$units)} in
       {.arg {args[1]}} but {describe_kind(kinds[[2]], columns[[2]]$units)} in {.arg {args[2]}}.",
      i = if (length(stray) > 0) "{.val {stray[1]}} is not a number as R writes them.",
      i = "Convert one of them, or read both files in the same way."
    ),
    "column_types", call
  )
}
