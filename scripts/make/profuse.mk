# Merging profiles from GNU Make 4.2 or later:
#
#   include profuse.mk
#   $(call profuse_merge,OUTPUT,INPUTS,OPTIONS)
#
# OUTPUT is rebuilt when a file or directory among INPUTS gains, changes or loses a profile, or when INPUTS or OPTIONS
# change. Put a backslash before a space in a path, and quotes around an option that has one. OPTIONS may have commas;
# a path with one must come from a variable. The arguments go through the file OUTPUT.args, so there may be any number
# of them, and OUTPUT.d lists what was read.

PROFUSE ?= profuse

profuse_comma := ,
profuse_space := $(subst ., ,.)
profuse_digits := 0 1 2 3 4 5 6 7 8 9
profuse_numbers := $(foreach a,$(wordlist 2,10,$(profuse_digits)),$(addprefix $a,$(profuse_digits)))
profuse_numbers := $(wordlist 2,10,$(profuse_digits)) $(profuse_numbers) \
  $(foreach a,$(profuse_numbers),$(addprefix $a,$(profuse_digits)))

# `call` splits its arguments at every comma, so OPTIONS is the third and all that follow it, joined again.
profuse_last = $(lastword 3 $(foreach profuse_n,$(profuse_numbers),$(if $(value $(profuse_n)),$(profuse_n))))
profuse_rest = $(foreach profuse_n,$(wordlist 4,$(profuse_last),$(profuse_numbers)),<comma>$($(profuse_n)))
profuse_options = $(if $(value 999),$(error profuse_merge: too many commas; put the options in a variable))$(subst \
  <comma>,$(profuse_comma),$(value 3)$(subst $(profuse_space)<comma>,<comma>,$(profuse_rest)))

# The arguments are kept in a variable of their own, so that `eval` never expands them a second time.
profuse_merge = $(eval profuse_arguments_$(subst \ ,_,$(strip $1)) := $$(subst \,\\,$$(profuse_options)) $$2)$(eval \
  $(call profuse_rules,$(strip $1),$(strip $2),$(subst \ ,_,$(strip $1))))

define profuse_rules
$1: $1.args $2
	$$(PROFUSE) merge --depfile=$1.d --output=$1 @$1.args
$1.args:
	$$(shell mkdir -p "$$$$(dirname $1)")$$(file >$$@,$$(profuse_arguments_$3))
ifneq ($$(strip $$(file <$(subst $(profuse_comma),$$(profuse_comma),$(subst \ , ,$1)).args)),$$(strip $$(profuse_arguments_$3)))
$1.args: profuse-arguments-changed
endif
-include $1.d
endef

# Declared without taking the place of the including file's default goal.
profuse_goal := $(.DEFAULT_GOAL)
.PHONY: profuse-arguments-changed
profuse-arguments-changed:
.DEFAULT_GOAL := $(profuse_goal)
