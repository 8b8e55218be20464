# Merging profiles from GNU Make 4.2 or later:
#
#   include profuse.mk
#   $(call profuse_merge,OUTPUT,INPUTS,OPTIONS)
#
# OUTPUT is rebuilt when a file or directory among INPUTS gains, changes or loses a profile, or when INPUTS or OPTIONS
# change. Put a backslash before a space in a path, and quotes around an option that has one.
# The arguments go through the file OUTPUT.args, so there may be any
# number of them, and OUTPUT.d lists what was read.

PROFUSE ?= profuse

# The arguments are kept in a variable of their own, so that `eval` never expands them a second time.
profuse_merge = $(eval profuse_arguments_$(subst \ ,_,$(strip $1)) := $$(subst \,\\,$$3) $$2)$(eval \
  $(call profuse_rules,$(strip $1),$(strip $2),$(subst \ ,_,$(strip $1))))

define profuse_rules
$1: $1.args $2
	$$(PROFUSE) merge --depfile=$1.d --output=$1 @$1.args
$1.args:
	$$(shell mkdir -p "$$$$(dirname $1)")$$(file >$$@,$$(profuse_arguments_$3))
ifneq ($$(strip $$(file <$(subst \ , ,$1).args)),$$(strip $$(profuse_arguments_$3)))
$1.args: profuse-arguments-changed
endif
-include $1.d
endef

# Declared without taking the place of the including file's default goal.
profuse_goal := $(.DEFAULT_GOAL)
.PHONY: profuse-arguments-changed
profuse-arguments-changed:
.DEFAULT_GOAL := $(profuse_goal)
