//! Every size and cost that steers a choice of path. No result depends on any of them.
//!
//! Each gives its unit, and the kind of call that set it. *Costs* are in the bytes that could be streamed meanwhile,
//! which is about 0.1 ns each. A width that only one loop knows, such as a vector's, stays beside it.

// Caches and memory.

/// Bytes of a cache line.
pub const CACHE_LINE: usize = 64;
/// Bytes after which addresses come back to the same set of the first-level cache.
pub const CACHE_WAY: usize = 4 << 10;
/// Lines that one such set holds.
pub const CACHE_WAYS: usize = 8;
/// Bytes whose multiples, as a pitch, reach too few of those sets for a tile. Set by transposed `Complex<f64>`.
pub const CROWDED_PITCH: usize = 4 * CACHE_LINE;
/// Bytes that one pass may touch and the next still find in the second-level cache. Set by a last-axis `index_select`.
pub const CACHE_BLOCK: usize = 128 << 10;
/// Bytes of a copy from which one thread is quicker to write past the cache, however large that is: other cores use it
/// too. Set by `cat` on the first axis.
pub const FLOODS_CACHE: usize = 16 << 20;
/// The least such bytes, for a result that fills half of a smaller shared cache. Set by the same, with one of 8 MB.
pub const FLOODS_SMALL_CACHE: usize = 4 << 20;
/// Bytes from which glibc maps new pages unless it has such room free. The system zeroes them as they are reached.
pub const NEW_PAGES: usize = 32 << 20;
/// Bytes from which a result asks for huge pages: the least that always holds a whole one of 2 MB.
#[cfg(all(feature = "std", target_os = "linux", not(miri)))]
pub const HUGE_PAGES_FROM: usize = 4 << 20;

// Prefetching.

/// Cache lines of listed rows to have on their way: enough to hide a trip to memory. Set by `index_add` of far rows.
pub const LINES_AHEAD: usize = 64;
/// The same for rows of up to 32 bytes, each of which is done sooner. Set by a histogram of 16 million bins.
pub const SHORT_ROWS_AHEAD: usize = 96;
/// Cache lines into a row after which the processor's own prefetcher has taken over. Set by embedding lookups.
pub const LINES_PER_ROW: usize = 16;
/// Bytes by which a stream is fetched ahead. Set by `cat` of large parts, and `scatter_add` of long lanes.
pub const STREAM_AHEAD: usize = 1 << 10;
/// Bytes by which indices are fetched ahead of the loop that picks by them. Set by `index_select` of single elements.
pub const INDICES_AHEAD: usize = 2 << 10;
/// Bytes by which the values of a running total are fetched ahead. Set by `cumsum` of `i64` on the last axis.
pub const SCAN_AHEAD: usize = 4 << 10;
/// Bytes by which rows with short borders are fetched ahead. Set by `pad` of 20 MB with rows of 64 and 224.
pub const BORDERED_AHEAD: usize = 4 << 10;
/// Bytes by which `if_else` fetches arrays ahead that it reads only in part. Set by sparse masks of `f32`.
pub const CHOICE_AHEAD: usize = 2 << 10;
/// Bytes by which the flagged parts of an array beyond the cache are fetched ahead. Set by masks in sparse runs.
pub const FLAGGED_AHEAD: usize = 8 << 10;
/// Bytes of an element from which 64 span enough cache lines to tell the flagged ones apart. Set by the same.
pub const SCOUTED_ELEMENT: usize = 4;
/// Bytes by which indices are fetched ahead of their check. Set by `index_put` of 4 million points, as is the next.
pub const CHECK_AHEAD: usize = 4 << 10;
/// Bytes of them that are asked for together.
pub const CHECKED_STRETCH: usize = 1 << 10;
/// Cache lines by which the columns of a far tile are fetched ahead. Set by `cat` of transposed `f64` matrices.
pub const COLUMN_LINES_AHEAD: usize = 2;
/// Picks by which the lanes of a table are fetched ahead, at least. Set by `scatter_add` on a last axis of 64.
pub const PICKS_AHEAD: usize = 256;
/// Bytes of a lane up to which few picks leave its fetching to the processor. Set by 5 picks from lanes of 32 and 64.
pub const SHORT_LANE: usize = 4 * CACHE_LINE;
/// Bytes of a lane for each pick, beyond which two planes that go together fetch their next. Set by `index_add`.
pub const FETCHED_PICK: usize = 2;
/// Bytes of indices, or of their values, from which they are worth prefetching. Set by `index_add` of single elements.
pub const FAR_STREAM: usize = 2 << 20;
/// Bytes of a table from which its rows are worth prefetching. Set by `index_add` of rows of 3 to 64.
pub const FAR_ROWS: usize = 1 << 20;
/// The same for contiguous rows of up to two cache lines, of which the processor keeps several on their way by itself.
/// Set by `index_select` and `index_add` on tables of 1 to 5 MB.
pub const FAR_SHORT_ROWS: usize = 3 << 20;
/// Bytes of a table from which it is unlikely to be in any cache. Only then are single elements prefetched, since the
/// processor keeps many on their way by itself. Set by histograms.
pub const FAR_TABLE: usize = 8 << 20;
/// Bytes from which they are prefetched all the same, if a long stream crowds them out. Set by 4 million points.
pub const CROWDED_TABLE: usize = 2 << 20;
/// Bytes between the lines of a tile from which its matrix is unlikely to be in cache. Set by squares of 500 to 3,000.
pub const FAR_PITCH: usize = 4 << 10;
/// Lines beyond the last whole square of a matrix that are moved element by element. It is fewer for elements under
/// 4 bytes. Set by transposed matrices with sides of 9 to 18.
pub const LINES_TURNED_SINGLY: usize = 2;

// Element loops.

/// Short listed rows in one unrolled turn. Set by `index_select` of single elements.
pub const UNROLLED_ROWS: usize = 8;
/// Updates in a row to one slot from which it is kept in a register. Set by `index_add` with sorted indices.
pub const LONG_RUN: usize = 7;
/// The same for rows of whole vectors, each of which saves a load and a store. Set by groups of 2 and 10.
pub const LONG_RUN_OF_ROWS: usize = 3;
/// Planes under one list from which taking two at a time repays an odd one out. Set by `index_add` on the last axis.
pub const PAIRED_PLANES: usize = 4;
/// Rows of both in one unrolled turn. Set by the same.
pub const PAIRED_ROWS: usize = 4;
/// Bytes between those two at most, unless they are neighbours. At a few distances beyond this, AMD's first-level cache
/// seems to confuse their lines, and they take four times as long. Set by `index_select` on a last axis of 6.
pub const PARTNER_BYTES: usize = 768 << 10;
/// Places of a list that are looked at for such runs, or to see whether it ascends.
pub const LIST_SAMPLES: usize = 8;
/// Rows of such a run that are gone through a few vectors at a time, and stay in cache meanwhile. Set by rows of 256.
pub const ROWS_OF_A_RUN: usize = 16;
/// Bytes of a row from which aligning its stores pays. Set by `index_select` of embeddings.
pub const LONG_COPY: usize = 1 << 10;
/// Bytes of a row from which the processor's own copy, where it is good, repays its start. Set by `tile` of matrices.
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
pub const STRING_COPY: usize = 4 << 10;
/// Bytes for one such copy, well within the second-level cache of those processors. Set by `cat` on the first axis.
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
pub const STRING_PIECE: usize = 256 << 10;
/// Bytes of a block from which writing past the cache repays its fence. Set by `cat` on an inner axis.
pub const STREAMED_BLOCK: usize = 16 << 10;
/// Bytes by which slots lead their values within a page, up to which they go there backwards. Set by `tile` of 9 MB,
/// which took seven times as long with a lead of 16.
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
pub const ALIASED_LEAD: usize = 512;
/// Bytes of a row from which it goes past the cache too, if the next carries on from it. Set by `index_select`.
pub const POURED_ROW: usize = 256;
/// Bytes of short rows that are put together on the stack before they go past the cache. Set by `cat` of narrow parts.
pub const COMPOSED_BYTES: usize = 8 << 10;
/// Bytes of each channel that are interleaved there at a time: few enough that reading the next overlaps with writing
/// these. Set by `stack` of 2 to 4 parts on the last axis, on a Zen 4 and a Zen 1.
pub const COMPOSED_CHANNEL: usize = 768;
/// Parts up to which starting on each for [`COMPOSED_BYTES`] is repaid. Set by 2 to 32 of them.
pub const COMPOSED_PARTS: usize = 4;
/// Such parts up to which reading them in turns beats going row by row. Set by the same.
pub const PARTS_IN_TURNS: usize = 2;
/// Bytes of a row with borders from which memory takes longer than its loops, so that this pays. Set by `pad`.
pub const COMPOSED_ROW: usize = 256;
/// Elements of a strided row below which a loop over it costs more than its work. Set by column-major points.
pub const SHORT_STRIDED_ROW: usize = 8;
/// Such short rows that are gone through together, column by column. Set by the borders of `pad`.
pub const ROWS_BY_COLUMN: usize = 64;
/// Short rows from which making the shuffles that repeat them is repaid. Set by `tile` of rows of 1 to 16 bytes.
pub const REPEATED_ROWS: usize = 256;
/// Bytes of the repeats of one element, beyond which a plain fill is as quick. Set by the same.
pub const FILLED_ROW: usize = 256;
/// Flags set among 64, up to which picking them one by one beats shuffling all. Set by `masked_select` at 5%.
pub const SPARSE_WORD: usize = 4;
/// Flags set among 64, from which their positions are looked up by the byte. Set by `argwhere` at 10% and 50%.
pub const DENSE_WORD: usize = 8;

// Copies.

/// Bytes of one side of a tile, so that both fit the first-level cache. Set by `cat` of a transposed matrix.
pub const TILE_BYTES: usize = 16 << 10;
/// The same for a tile that is turned in registers and prefetched, which the second-level cache holds. Set by the same.
pub const TURNED_BYTES: usize = 128 << 10;
/// Elements along a tile, where there are enough. Set by the same.
pub const TILE_SIDE: usize = 64;
/// Elements of a matrix up to which planning its tiles costs more than it saves. Set by `cat` of 200 column-major parts.
pub const SMALL_MATRIX: usize = TILE_SIDE * TILE_SIDE / 2;
/// Elements of many strided matrices up to which going across them all is quicker. Set by `roll` of 7 by 7 feature maps.
pub const CRUMB: usize = 200;
/// Elements along a tile whose rows and columns are listed, at most. Set by `stack` on the last axis.
pub const LISTED_TILE_SIDE: usize = 256;
/// Elements of a contiguous row from which it is converted where it lies. Set by `cast` of cropped images.
pub const CONVERTED_ROW: usize = 24;
/// Bytes of each of the three tiles of `if_else`. Set by column-major operands.
pub const CHOICE_TILE_BYTES: usize = 16 << 10;
/// Bytes of a row under one flag, from which `if_else` copies it whole. Set by rows of 16 to 768.
pub const CHOSEN_ROW: usize = 96;
/// Bytes of such a row from which not fetching the other side repays waiting for this one. Set by the same.
pub const SKIPPED_ROW: usize = 6 * CACHE_LINE;
/// Bytes of a result, or of a part, up to which any set-up would be most of the work. Set by 8 by 8 matrices.
pub const TINY_BYTES: usize = 1 << 10;
/// Picked rows up to which a plain copy of each is quicker than any set-up. Set by `index_select` of 56 and 164 rows.
pub const FEW_ROWS: usize = 192;
/// Their bytes at most, which no second thread would help with.
pub const FEW_ROWS_BYTES: usize = 256 << 10;
/// Bytes of a padded result whose borders are all written before it goes on. Set by `pad` of volumes.
pub const PADDED_BAND: usize = 512 << 10;
/// Elements of both borders of a row, up to which they are written along with it. Set by `pad` by 3 of images.
pub const SHORT_BORDERS: usize = 24;
/// Bytes of a row from which that beats a loop over each column of the borders. Set by `roll` of rows of 3 to 16.
pub const BORDERED_ROW: usize = 48;
/// Elements of a padded plane up to which one list of their offsets serves all the planes. Set by 7 by 7 and 14 by 14.
pub const LISTED_PLANE: usize = 512;
/// Such planes from which making that list is repaid.
pub const LISTED_PLANES: usize = 16;
/// Bytes of an element from which moving each on its own keeps up with copies of rows. Set by the same.
pub const LISTED_ELEMENT: usize = 4;

// Joins.

/// Bytes of the whole that all parts visit in turn, to find it in cache. Set by narrow parts of mixed types.
pub const BAND_BYTES: usize = 128 << 10;
/// Bytes of a band for each part at least, so that starting on it is not most of the work. Set by 200 parts.
pub const BAND_PER_PART: usize = 2 << 10;
/// The same for parts that are not row-major, which take longer to start on.
pub const STRIDED_BAND_PER_PART: usize = 4 << 10;
/// Bytes of such a band at least. One that fitted the second-level cache would leave each part too soon for the
/// processor's prefetcher. Set by `stack` of stepped parts on the last axis.
pub const STRIDED_BAND: usize = 2 << 20;
/// Slices of such a band at least. Set by `cat` of column-major parts.
pub const THINNEST_BAND: usize = TILE_SIDE / 4;
/// Bytes of strided channels that are packed at a time. Set by `stack` of 2 to 4 views on the last axis.
pub const PACKED_CHANNELS: usize = 32 << 10;
/// Elements of a whole from which starting on that is repaid. Set by the same.
pub const PACKED_JOIN: usize = 8192;
/// Parts up to which the processor's prefetcher follows them all at once. Set by 8 and 32 parts with rows of 16.
pub const ALTERNATING_PARTS: usize = 8;
/// Bytes of a part's row from which the whole is then written row by row. Set by parts with rows of 3 and 6.
pub const ALTERNATING_ROW: usize = 16;
/// Rows from which that matters, and threads can share them.
pub const ALTERNATING_ROWS: usize = 64;
/// Rows of such a band at least, where there are more parts. Set by 200 parts with rows of 16 and 64.
pub const ALTERNATING_BAND: usize = 32;
/// Columns of a column-major part up to which it is transposed along with its neighbours. Set by parts of 2 to 32.
pub const NARROW_PART: usize = 32;
/// Columns of parts that are transposed together. Set by `unbind` of 100 columns.
pub const PARTS_IN_A_TILE: usize = 32;

// Selections.

/// Picks that are decoded at a time, so that their offsets stay in the first-level cache. Set by `gather`.
pub const LIST_LEN: usize = 1024;
/// Picks that are handed at a time to a loop that reads indices itself, and are listed if it gives up. Set by `gather`.
pub const DIRECT_LEN: usize = 8 * LIST_LEN;
/// Picks in a plane up to which starting on the plane would show. Set by `index_select` on a last axis of 2 to 32.
pub const SHORT_LIST: usize = 64;
/// Such planes from which folding their lists into one is repaid.
pub const FOLDED_PLANES: usize = 16;
/// Picks in the one list that several such planes are folded into.
pub const FOLDED_LEN: usize = 512;
/// Bytes of such a plane up to which each pick goes across many instead. Set by last axes of 3 to 32.
pub const NARROW_PLANE: usize = 32;
/// Bytes of the planes that it goes across at a time. Set by the same.
pub const ACROSS_BYTES: usize = 4 << 10;
/// Bytes of the stream that a pick from a transposed table fills at a time. Set by column-major `index_select`.
pub const WINDOW_BYTES: usize = 256;
/// Elements of a transposed row from which it is turned on its own. Set by `index_select` of channels-first images.
pub const TURNED_PICK: usize = 128;
/// Lines in a row from which starting on each shows, so that it is packed or moved whole. Set by cropped feature maps.
pub const MANY_LINES: usize = 32;
/// Bytes of the last two axes of such a row from which starting on them is repaid. Set by the same.
pub const PATCH_BYTES: usize = 256;
/// Bytes of a line from which it is long enough by itself. Set by cropped images.
pub const LONG_LINE: usize = 2 << 10;
/// Bytes of a column-major table that are turned at a time, for slices that are picked again and again. Set by
/// the stack that a call may take.
pub const TURNED_TABLE_BYTES: usize = 48 << 10;
/// Bytes whose multiples, as the pitch of a table's last axis, make it worth turning first. Set by `scatter_add` into
/// transposed matrices whose sides are powers of two, as are the next two.
pub const CROWDED_LANE_PITCH: usize = 1 << 10;
/// Bytes of such a lane that can be turned in the time that one pick saves.
pub const TURNED_BYTES_PER_PICK: usize = 16;
/// Picks in all from which starting on that is repaid.
pub const TURNED_PICKS: usize = 1024;
/// Cells of a lane that lie in one set of the cache, beyond which its updates go abreast with those of its
/// neighbours, if it is not turned. Set by the same, with 64 to 20,000 columns.
pub const ABREAST_CELLS: usize = 128;
/// Lanes that go together then. Set by the same, among 64, 256 and 1,024.
pub const LANES_ABREAST: usize = 64;
/// Elements of a selection from which packing its picks is repaid with fewer lines. Set by column-major image pairs.
pub const PACKED_FROM: usize = 4096;
/// Bytes of the table's densest axis up to which moves are packed too. Set by the same, with first axes of 2 to 20.
pub const PACKED_ROW: usize = 24;
/// Bytes of the largest table that is copied so that its indices are read only once. Set by small histograms.
pub const SNAPSHOT_BYTES: usize = 64 << 10;
/// Bytes of indices that could be read in the time that one byte of that table is copied.
pub const SNAPSHOT_COST: usize = 4;
/// Bytes of indices from which that can pay.
pub const SNAPSHOT_PAYS_FROM: usize = 8 << 10;
/// Indices that are decoded one by one if any of them lies in the padding. Set by `take_padded` of shifted indices.
pub const PADDED_GROUP: usize = 256;
/// Strided integers that are gathered at a time. Set by index arrays that are columns of a matrix.
pub const STAGED_INTEGERS: usize = 1024;
/// Strided flags that are gathered at a time. Set by broadcast masks.
pub const STAGED_FLAGS: usize = 8 << 10;
/// Bytes of a transposed table up to which its cache lines wait for the next row's picks. Set by masks in runs.
pub const NEAR_TABLE: usize = 2 << 20;
/// Flags of a mask that lies across its table, which are turned at a time. Set by `masked_fill` of column-major arrays.
pub const TURNED_FLAGS: usize = 32 << 10;
/// Cells under a mask below which vectors gain nothing. Set by `compress` on a short last axis.
pub const SHORT_STRETCH: usize = 128;
/// Contiguous cells from which vectors run on them where they lie. Set by masks over cropped views.
pub const MASKED_LINE: usize = 64;
/// The same under a mask of several planes, which staging lets share the list of a sparse stretch. Set by the same.
pub const SHARED_MASKED_LINE: usize = 256;
/// Picks of each such line from which starting on it is repaid. Set by masks of 1% to 20% over cropped views.
pub const PICKS_OF_A_LINE: usize = 8;
/// Cells that can be staged in the time that it takes to list and move one pick. Set by the same.
pub const STAGING_PAYS_FROM: usize = 6;
/// Stretches of a mask that are looked at for runs. Set by masks of 1% to 90% in runs of 40.
pub const RUN_SAMPLES: usize = 4;
/// Flags in a typical run from which it is moved as one block. Set by the same, over cropped views and narrow rows.
pub const MOVED_RUN: usize = 24;
/// Bytes of a row beyond which joining it to its neighbours gains nothing. Set by `compress` of rows of 64 and 300.
pub const WIDE_PICK: usize = 4 * CACHE_LINE;
/// Bytes of a table for each pick, beyond which most of its cache lines are not needed. Set by masks of 1%.
pub const SPARSE_PICK: usize = 2 * CACHE_LINE;
/// Bytes of a row up to which vectors go through its elements under a mask. Set by points of 2 to 4 coordinates.
pub const MASKED_ROW: usize = 24;
/// Such rows for each pick, beyond which a list of the picks is quicker. Set by the same, at 10% and 50%.
pub const ROWS_PER_PICK: usize = 3;
/// Planes under one mask from which listing its picks costs little for each. Set by broadcast masks.
pub const PLANES_OF_A_LIST: usize = 8;
/// Planes that such a list serves at a time, even if they outgrow the cache. Set by the same, at 10%.
pub const PLANES_IN_A_PASS: usize = 32;
/// Bytes of such a plane for each pick, beyond which the list beats vectors. Set by the same, at 1% and 10%.
pub const LISTED_PICK: usize = 24;
/// Picks in such a plane up to which the list does so anyway. Set by `compress` of `u8` on a last axis of 700.
pub const FEW_PICKS: usize = 256;
/// Elements of a tile for each that is wanted, from which `if_else` fetches those alone. Set by a mask of 1%.
pub const SPARSE_CHOICE: usize = 8;
/// Lines of a transposed table that are turned together under a mask. Set by `masked_select` of a transposed matrix.
pub const BAND_LINES: usize = 32;
/// Bytes between such lines up to which they share enough of each cache line. Set by column-major pairs of images.
pub const BANDED_STEP: usize = CACHE_LINE / 2;

// Totals, for `Mean` and `WideSum`.

/// Bytes of the totals that are kept at a time, where picks are sorted. Set by `Mean` of rows of 64.
pub const TOTALS_BYTES: usize = 32 << 10;
/// Elements of a row that are totalled at a time. Set by `Mean` of whole images.
pub const TOTALS_WINDOW: usize = 1024;
/// Cells for each pick, beyond which sorting the picks beats a total for every cell. Set by `Mean` of single elements.
pub const DENSE_CELLS_PER_PICK: usize = 4;
/// Planes up to which each makes a total for every cell that much cheaper. Set by `Mean` on the last axis.
pub const SORTED_FOR_PLANES: usize = 4;
/// Elements of a row from which sorting the picks pays however dense they are. Set by `Mean` of rows of 10 to 64.
pub const SORTED_ROW: usize = 16;
/// Bits of a digit by which picks are sorted, so that the places written to stay in cache. Set by the same.
pub const RADIX_BITS: u32 = 11;

// Groups.

/// Bytes of a row from which reading the values group by group beats reading them as they lie. Set by rows of 16 and 64.
pub const GROUPED_ROW: usize = 256;
/// The same on several threads, which then need not each go through all the labels. Set by rows of 3 and 16.
pub const GROUPED_SHARED_ROW: usize = 64;
/// The same where the values are read at random either way, and the slots are in cache. Set by rows of 3 and 16.
pub const GROUPED_READ: usize = 32;

// Lanes and ordering.

/// Bytes of short lanes that are worked on together. Set by `sorted` of lanes of 10 to 1,000.
pub const BATCH_BYTES: usize = 64 << 10;
/// Strided lanes that are brought side by side together at least. Set by `sorted` on the first axis.
pub const STRIDED_LANES: usize = 16;
/// Bytes of a row that are followed down an outer axis at a time. Set by `cumsum` on the first axis of images.
pub const WINDOW_OF_SHEET: usize = 32 << 10;
/// Elements of a row below which its running totals are kept in registers. Set by `cumsum` down rows of 3 to 10.
pub const NARROW_SHEET: usize = 13;
/// Keys in a lane up to which a network sorts it. Set by `sorted` of a million `f32`.
pub const NETWORK_LEN: usize = 256;
/// Ranges of lengths by which short parts are grouped for the network. Set by the same.
pub const LEAF_CLASSES: usize = 8;
/// Elements for each possible key, from which counting them beats sorting them. Set by `sorted` of `u8` and `f16`.
pub const COUNTED_PER_KEY: usize = 3;
/// Possible keys up to which counting stays in cache. Set by `sorted` of `f16`.
pub const MOST_COUNTED_KEYS: usize = 1 << 16;
/// The same for `argsort`, which writes to as many places at once. Set by 2,000 distinct labels.
pub const MOST_SCATTERED_KEYS: usize = 1 << 12;
/// Bits of a position up to which it shares 32 with the top of its key. Set by `argsort` of `f32` lanes of 768.
pub const SHORT_POSITION_BITS: u32 = 10;
/// Columns of bytes up to which a counting pass for each beats sorting. Set by `argsort_slices` of rows of 2 to 4.
pub const COUNTED_COLUMNS: usize = 4;
/// Tied positions up to which comparing them beats packing them anew. Set by `argsort_slices` with few values.
pub const FEW_TIES: usize = 24;
/// Rows whose ties are broken together, while they are in cache from finding them. Set by 5 million rows of 2.
pub const TIED_ROWS: usize = 8192;
/// Keys that are looked at for each bucket of a parallel sort, to make all the same size within a tenth or so.
pub const SAMPLES_PER_BUCKET: usize = 64;
/// Elements of a lane for each one wanted, from which filtering beats sorting all. Set by `topk` of 50 in 1,000.
pub const FILTERED_PER_BEST: usize = 12;
/// Keys that `argsort` fetches at a time, to see whether ties are in order already.
pub const CHECKED_KEYS: usize = 128;
/// Bytes of the integers that are totalled side by side, before threads share a running total. A multiple of 8.
pub const FOLDED_ROW_BYTES: usize = 512;
/// Elements of a lane or a row from which `argmax` uses vectors along it. Set by lanes of 9 to 64.
pub const VECTOR_LANE: usize = 16;
/// Bytes whose least key is found at a time, and of which the best are read again. Set by `argmax` of long lanes.
pub const EXTREME_BLOCK: usize = 2 << 10;
/// Such blocks in a lane up to which reading one again would cost more than it saves. Set by lanes of 300 and 741.
pub const EXTREME_BLOCKS: usize = 3;
/// Binary searches that take their steps together. Set by `searchsorted` in a million.
pub const SEARCHES_AT_ONCE: usize = 16;
/// Sorted values for each query, up to which a pass over them all is repaid. Set by `searchsorted` in a million.
pub const SEARCHED_PER_QUERY: usize = 16;
/// Values of a set up to which each element is compared with all. Set by `isin` of 3 and 100.
pub const COMPARED_SET: usize = 12;
/// Labels up to which a thread always counts in a table of its own. Set by `bincount` into 256 and 100,000.
pub const PRIVATE_COUNTS: usize = 4096;
/// Counts for each label that it reads, up to which it does so beyond that. Set by the same.
pub const COUNTS_PER_LABEL: usize = 4;
/// Counts for each that is added beyond the greatest label so far, in case a greater one follows. Set by the same.
pub const SPARE_COUNTS: usize = 32;

// Threads.

/// The cost of the least work for which waking a thread pays. Set by `par_` against sequential forms.
#[cfg(feature = "rayon")]
pub const GRAIN: usize = 512 << 10;
/// Pieces for each thread, so that a late or slow one takes less. Set by `par_masked_select`.
pub const PIECES_PER_THREAD: usize = 4;
/// Positions for each thread that an axis needs in order to be shared evenly.
pub const EVEN_SHARE: usize = 8;
/// Elements in a row that each such position should have, with the axes after it. Set by `take` of 10 feature maps.
pub const SHARED_RUN: usize = 1 << 10;
/// Bytes that threads writing side by side each need, or they fight over cache lines. Set by `par_index_add` of rows.
pub const LEAST_SHARE: usize = 2 << 10;
/// Bytes of such a share from which it is cut further, to even out the work. Set by the same.
pub const SHARED_STRETCH: usize = 32 << 10;
/// Updates for each thread from which shorter rows are shared by owner, and not cut. Set by 508 rows of 5,376.
pub const WHOLE_ROWS_EACH: usize = 64;
/// Owners from which they may beat one thread that packs its picks. Two took twice as long, for column-major values.
#[cfg(feature = "rayon")]
pub const UNPACKED_OWNERS: usize = 6;
/// Times that a caller yields to wait for the last pieces before it sleeps, which costs some 50 µs to wake from.
#[cfg(feature = "rayon")]
pub const YIELDS_BEFORE_SLEEP: usize = 500;
/// Helpers that a busy pool may have waiting before calls stop asking for more. It bounds their memory.
#[cfg(feature = "rayon")]
pub const MOST_LATE_HELPERS: usize = 1024;
/// Picks that a thread sorts by owner in one round. Set by `par_index_add` of rows of 64.
#[cfg(feature = "rayon")]
pub const SORTED_SHARE: usize = 32 << 10;
/// Picks that are looked at before all are, to see whether they ascend.
#[cfg(feature = "rayon")]
pub const ORDER_SAMPLES: usize = 16;
/// Picks that are looked at for each owner, to give all the same work within a tenth or so.
#[cfg(feature = "rayon")]
pub const SAMPLES_PER_OWNER: usize = 128;

// Costs. All are set by `par_index_add` of single elements and rows of 3, in and beyond the cache.

/// Reading, checking and scaling one index.
pub const DECODE_COST: usize = 6;
/// Finding one listed row.
pub const PICK_COST: usize = 4;
/// Waiting for one cache line, with many others on their way.
pub const MISS_COST: usize = 32;
/// Testing whether an update is this thread's, and keeping it if so.
#[cfg(feature = "rayon")]
pub const KEEP_COST: usize = 8;
/// Bytes around a value that the processor fetches along with it.
#[cfg(feature = "rayon")]
pub const FETCHED_TOGETHER: usize = 3 * CACHE_LINE;
/// Sharing must promise to save one part in so many, since these costs are rough.
#[cfg(feature = "rayon")]
pub const SHARING_MARGIN: usize = 5;
/// Sorting one update by its owner, and handing it to that thread.
#[cfg(feature = "rayon")]
pub const SORT_COST: usize = 60;
/// Gathering one element of a column-major row. Set by `index_select` of 0.3 to 3 times the rows, as is the next.
pub const GATHER_COST: usize = 8;
/// Turning one element of a table, beyond moving its bytes.
pub const TURN_COST: usize = 2;
/// Gathering one element from a table that is too tall for the stack. Set by 1,000 to 400,000 rows, as is the next.
pub const TALL_GATHER_COST: usize = 12;
/// Going through one index for a band of such a table.
pub const BAND_SCAN_COST: usize = 8;
/// Reaching one pick of a mask in a transposed table. Set by masks of 5% to 25%, as is the next.
pub const ACROSS_PICK_COST: usize = 48;
/// Turning one element of such a table and testing its flag, beyond moving its bytes.
pub const MASKED_TURN_COST: usize = 4;
/// Computing and writing one coordinate, in `argwhere`.
pub const COORDINATE_COST: usize = 12;
/// Sorting one element of a lane. Set by `par_sorted` against `sorted`, as are the next two by their operators.
pub const ORDER_COST: usize = 32;
/// One step of one binary search.
pub const SEARCH_STEP_COST: usize = 6;
/// Counting one label.
pub const COUNT_COST: usize = 10;
/// Sorting one element that is no primitive. Set by `par_argsort` of `i128`.
pub const COMPARED_COST: usize = 256;
/// Steps of a search among primitives that take as long as one among other types.
pub const COMPARED_STEPS: usize = 4;
