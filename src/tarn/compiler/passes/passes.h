// Improvements to a program's steps, between importing and planning. None changes a result.
#pragma once

#include "tarn/compiler/schedule/graph.h"

namespace tarn {

// A streaming layer keeps its recent input in a variable: it reads that, joins the new rows to it,
// slices the oldest off, and assigns the rest. This finds such histories, and leaves one step that
// appends to the variable. Those that read the joined tensor then read the variable itself.
void recognise_histories(Graph& graph);

// Removes each snapshot that can share its input's memory, and each assignment that then copies a
// value onto itself.
void coalesce_snapshots(Graph& graph);

// Makes a ring of each variable that is appended to, if all its readers can take a line buffer.
void make_rings(Graph& graph);

// Makes one step of neighbouring look-ups in tables for each channel.
void join_table_chains(Graph& graph);

// Moves each max pool before the steps that scale and shift its input's channels.
void move_max_pools_up(Graph& graph);

// Removes the flips between uint8 and int8 that undo each other. It comes before all the others.
void cancel_flips(Graph graph);

// Histories, snapshots and rings. The program may then have fewer values and steps than `graph`.
void run_state_passes(Graph graph);

// Table chains and max pools, which aren't worth their flash on a device. They come first.
void run_host_passes(Graph graph);

}  // namespace tarn
