# Splits one table into populations, by the values of a column.

# Gives a part the names of its `groups`, each row's `population`, and the rows that are `left_out`.
# If a population has several values, `pools` is a `groups` argument that chooses the same again.
split_part <- function(part, groups, usual_groups, most, call) {
  name <- part$role_names$by
  grouping <- read_grouping(read_column(part$roles$by, name, part$arg, call), part$frequencies)
  is_usual <- is.null(groups) && has_usual_groups(grouping, usual_groups)
  groups <- if (is_usual) usual_groups else groups
  chosen <- choose_groups(grouping, groups, name, most, call, is_usual)
  part$groups <- names(chosen$members)
  part$pools <- chosen$pools
  members <- unlist(chosen$members, use.names = FALSE)
  part$has_other_groups <- length(members) < length(grouping$labels)
  population <- rep(seq_along(part$groups), lengths(chosen$members))
  if (grouping$kind == "text") {
    own <- population[match(seq_along(grouping$labels), members)]
    warn_about_group_spellings(grouping$labels, own, is.null(groups), name)
  }
  part$population <- population[match(grouping$group, members)][grouping$slot]
  part$left_out <- if (anyNA(part$population)) which(is.na(part$population)) else integer()
  ungrouped <- part$left_out[is.na(grouping$group[grouping$slot[part$left_out]])]
  n <- sum(part$n_counted[ungrouped] %||% ((part$frequencies[ungrouped] %||% ungrouped) > 0))
  report_left_out(n, name, "missing_group")
  part
}

# Each row's `slot` and each slot's `group`. A group is a value that some counted row holds: its
# text is in `codes`, and how it is shown in `labels`. `numbers` has the slots' values, if not text.
read_grouping <- function(column, frequencies = NULL) {
  counted <- column
  if (!is.null(frequencies)) {
    counted$values <- column$values[frequencies > 0]
  }
  grouping <- list(kind = column$kind, frequencies = frequencies)
  if (column$kind == "text") {
    values <- codes <- unique(text_key(used_labels(counted)))
    grouping$declared <- column$keys
    grouping$slot <- column$values
    grouping$group <- match(grouping$declared, codes)
  } else {
    grouping$numbers <- values <- sort(vctrs::vec_unique(as.vector(unclass(counted$values))))
    grouping$slot <- match(unclass(column$values), values)
    values <- plainest_copies(values, column$kind)
    codes <- group_text(switch(column$kind,
      date = .Date(values),
      time = .POSIXct(values, column$zone),
      duration = new_duration(values, column$clock),
      values
    ))
    grouping$group <- match(codes, unique(codes))
    values <- values[!duplicated(codes)]
    codes <- unique(codes)
  }
  labels <- names(column$value_labels)[match(values, column$value_labels)] %||% codes
  labels[is.na(labels)] <- codes[is.na(labels)]
  c(grouping, list(codes = codes, labels = tell_apart(labels, codes)))
}

# Puts the one with the fewest digits in the place of each of a number's rounded copies.
plainest_copies <- function(sorted, kind) {
  if (!is.double(sorted)) {
    return(sorted)
  }
  cells <- cell_distribution(list(list(values = sorted)), list(NULL), engine(1))
  lows <- cpp_list_values(cells, kind)$lows
  if (length(lows) == length(sorted)) {
    return(sorted)
  }
  value <- findInterval(sorted, lows)
  ranked <- order(value, nchar(number_text(sorted)))
  sorted[ranked][match(value, value[ranked])]
}

# The same number has the same text, whether it is an integer or not, and whatever the options.
group_text <- function(values) {
  if (is_duration(values)) {
    return(readable_durations(values))
  }
  if (!is.numeric(values) || inherits(values, "integer64")) {
    return(text_key(as.character(values)))
  }
  values <- as.double(unclass(values)) + 0
  is_whole <- !is.na(values) & abs(values) < 2^53 & values == trunc(values)
  sprintf(c("%.15g", "%.0f")[1 + is_whole], values)
}

# The group of each of `values`, or NA.
find_groups <- function(grouping, values) {
  text <- group_text(values)
  found <- match(text, grouping$labels)
  found[is.na(found)] <- match(text, grouping$codes)[is.na(found)]
  if (anyNA(found) && !is.null(grouping$numbers)) {
    numbers <- if (is.character(values) || is.factor(values)) text else plain_numbers(values)
    if (is.character(numbers) || value_kind(values) == grouping$kind) {
      slots <- match(suppressWarnings(as.double(numbers)), grouping$numbers)
      found[is.na(found)] <- grouping$group[slots][is.na(found)]
    }
  }
  found
}

# Fresh data may lack some values of a pool.
has_usual_groups <- function(grouping, usual) {
  is_found <- !is.na(find_groups(grouping, unlist(usual, use.names = FALSE)))
  length(usual) > 0 && if (is.list(usual)) any(is_found) else all(is_found)
}

# The groups that are `members` of each population, by its name, and the `pools`.
choose_groups <- function(grouping, groups, name, most, call, is_usual = FALSE) {
  labels <- grouping$labels
  refuse <- function(problem) {
    stop_groups(cli::format_inline(problem, .envir = parent.frame()), grouping, name, call)
  }
  how_many <- if (most == 2) "two" else paste("from 2 to", most)
  if (is.null(groups)) {
    if (!length(labels) %in% 2:most) {
      refuse("{.arg by} must give {how_many} populations, not {length(labels)}.")
    }
    ordered <- order(labels, method = "radix")
    return(list(members = set_names(as.list(ordered), labels[ordered])))
  }
  pools <- read_pools(groups, most, how_many, call)
  members <- lapply(pools, pool_members, grouping, refuse, is_usual)
  chosen <- unlist(members, use.names = FALSE)
  if (anyDuplicated(chosen) > 0) {
    refuse("{.arg groups} has {.val {labels[chosen[duplicated(chosen)][1]]}} in two populations.")
  }
  names <- names2(pools)
  names[names == ""] <- vapply(members[names == ""], function(own) {
    list_words(labels[own], 4, "more", last = "or")
  }, "")
  if (length(pools) == 1) {
    rest <- setdiff(seq_along(labels), chosen)
    if (length(rest) == 0) {
      refuse("{.arg groups} leaves no other rows to compare {.val {names}} with.")
    }
    members <- c(members, list(rest))
    are_single <- length(labels) == 2 && !is_usual && names == labels[chosen]
    is_phrase <- length(chosen) > 1 && names2(pools) == ""
    other <- sprintf(if (is_phrase) "not (%s)" else "not %s", names)
    names <- c(names, if (are_single) labels[rest] else other)
  }
  if (anyDuplicated(names) > 0) {
    refuse("{.arg groups} gives two populations the name {.val {names[duplicated(names)][1]}}.")
  }
  is_plain <- identical(names, labels[unlist(members)])
  list(
    members = set_names(members, names),
    pools = if (!is_plain) set_names(lapply(pools, group_text), names[seq_along(pools)])
  )
}

# `groups` as a list with the values of each population.
read_pools <- function(groups, most, how_many, call) {
  is_values <- function(x) is.atomic(x) && length(x) > 0
  pools <- if (is_values(groups)) lapply(seq_along(groups), function(i) groups[i]) else groups
  if (!is.list(pools) || !length(pools) %in% seq_len(most) || !all(vapply(pools, is_values, NA))) {
    expected <- paste(
      how_many, "values of `by`, one to set against the rest, or a list of", how_many, "vectors"
    )
    stop_argument(groups, "groups", expected, call)
  }
  as.list(pools)
}

# A value that no row holds is taken for a slip, unless it is a factor's level, or a number in a
# range such as 2000:2009.
pool_members <- function(values, grouping, refuse, is_usual) {
  if (anyNA(values)) {
    refuse("{.arg groups} cannot hold {.code NA}: rows where {.arg by} is missing are left out.")
  }
  found <- find_groups(grouping, values)
  is_excused <- is_usual | group_text(values) %in% grouping$declared |
    (grouping$kind != "text" && value_kind(values) == grouping$kind)
  absent <- group_text(values)[is.na(found) & (!is_excused | all(is.na(found)))]
  if (length(absent) > 0) {
    refuse(paste(
      if (is_usual) "The rules were found with" else "{.arg groups} has",
      "{.val {absent}}, which no row holds."
    ))
  }
  unique(found[!is.na(found)])
}

# A stray spelling would be a population of its own, or be left out, or go with the rest. With two
# values there is nothing else that the column could mean.
warn_about_group_spellings <- function(labels, population, is_unchosen, name) {
  most_labels <- 1000
  if (!length(labels) %in% 3:most_labels) {
    return(invisible())
  }
  key <- fold_spelling(labels)
  first <- match(key, key)
  is_apart <- !vctrs::vec_equal(population, population[first], na_equal = TRUE)
  # Values that `groups` gives in full were meant to be apart.
  is_meant <- !is_unchosen & !is.na(population + population[first]) & anyNA(population)
  i <- match(TRUE, is_apart & !is_meant)
  if (!is.na(i)) {
    warn_druid(
      c(
        "Column {.val {name}} has both {.val {labels[c(first[[i]], i)]}}, which are not taken as
         one population.",
        i = "If they mean the same, recode them, or pool them with a list in {.arg groups}."
      ),
      "spelling"
    )
  }
}

stop_groups <- function(problem, grouping, name, call) {
  ordered <- order(grouping$labels, method = "radix")
  if (!is.null(grouping$numbers)) ordered <- sort(ordered)
  labels <- grouping$labels[ordered]
  group <- grouping$group[grouping$slot]
  known <- which(!is.na(group))
  rows <- sum_weights(group[known], length(labels), grouping$frequencies[known])[ordered]
  # The example must not choose a blank line or a stray cell.
  is_blank <- trimws(labels) %in% missing_marks
  is_rare <- rows < sort(c(rows[!is_blank], 0, 0), decreasing = TRUE)[[2]] / 10
  example <- labels[order(is_blank, is_rare)][1:2]
  if (!grouping$kind %in% c("number", "logical") || !all(example %in% grouping$codes)) {
    example <- string_text(example)
  }
  stop_druid(
    c(
      "{problem}",
      i = "Column {.val {name}} holds {if (length(labels) == 0) 'no value'}{.val {labels}}.",
      i = if (any(is_blank)) {
        "Set {.val {labels[is_blank]}} to {.code NA} if that means missing. It is in
         {format_count(sum(rows[is_blank]))} of the rows."
      },
      i = if (length(labels) < 2) {
        "Use a column with two values or more."
      } else {
        "Choose two, as in {.code groups = c({toString(example)})}."
      },
      i = if (sum(!is_blank) > 2) {
        "Or set one against the rest with {.code groups = {example[[1]]}}, or pool values with a
         list of vectors."
      }
    ),
    "groups", call
  )
}
