/*
 * Apple's .ips reports are JSON. A frame is `{"imageOffset":6699,"imageIndex":2}`, and the list
 * "usedImages" further down says which image has which index. The lines are scanned for those keys,
 * not parsed, because a report is often pasted in part or behind a prefix.
 */
#include "base/quoted.h"
#include "text/crash/frames.h"
#include "text/crash/words.h"

#include <stdio.h>

static void read_image_value(struct crash_log *log, struct span key, struct span *text)
{
	struct ips_state *ips = &log->ips;
	struct span value;

	if (!quoted_take(text, &value))
		return;
	if (span_is(key, "name") || span_is(key, "path"))
		ips->is_named_as_game |= game_module_is_path(log, value);
	if (span_is(key, "uuid") && value.size < sizeof(ips->uuid))
		snprintf(ips->uuid, sizeof(ips->uuid), "%.*s", (int)value.size,
		         (const char *)value.data);
}

static void read_value(struct crash_log *log, struct span key, struct span *text)
{
	struct ips_state *ips = &log->ips;
	uint64_t index;

	if (ips->images_depth) {
		read_image_value(log, key, text);
	} else if (span_is(key, "bug_type")) {
		frames_begin_report(log);
	} else if (span_is(key, "usedImages")) {
		ips->images_depth = words_take(text, "[");
		ips->image_count = 0;
	} else if (span_is(key, "imageOffset")) {
		ips->has_offset = words_take_number(text, 10, &ips->frame.value);
	} else if (span_is(key, "imageIndex") && words_take_number(text, 10, &index)) {
		ips->has_index = index < NONE;
		ips->frame.index = (uint32_t)index;
	}
}

static void close_object(struct crash_log *log)
{
	struct ips_state *ips = &log->ips;

	if (ips->images_depth == 1) {
		if (ips->is_named_as_game || game_module_has_id(log, span_of(ips->uuid))) {
			ips->game_image = ips->image_count;
			game_module_compare_id(log, span_of(ips->uuid));
		}
		ips->image_count++;
		ips->is_named_as_game = false;
		ips->uuid[0] = '\0';
	} else if (ips->has_offset && ips->has_index) {
		ips->frame.kind = FRAME_IN_IMAGE;
		ips->frame.is_return = !ips->is_first;
		frames_add(log, ips->frame);
		if (!ips->has_images)
			log->awaited = AWAIT_USED_IMAGES;
	}
	ips->has_offset = ips->has_index = ips->is_first = false;
}

static void read_bracket(struct crash_log *log, uint8_t c)
{
	struct ips_state *ips = &log->ips;

	if (c == '[')
		ips->is_first = true;
	if (ips->images_depth && (c == '[' || c == '{'))
		ips->images_depth++;
	if (ips->images_depth && (c == ']' || c == '}') && !--ips->images_depth) {
		ips->has_images = true;
		log->awaited = AWAIT_NOTHING;
	}
	if (c == '}')
		close_object(log);
}

void frames_read_ips(struct crash_log *log, struct span line)
{
	struct span key;

	while (line.size) {
		if (!span_starts_with(line, "\"")) {
			read_bracket(log, line.data[0]);
			line = span_from(line, 1);
			continue;
		}
		if (!quoted_take(&line, &key))
			return;
		words_take_spaces(&line);
		if (words_take(&line, ":")) {
			words_take_spaces(&line);
			read_value(log, key, &line);
		}
	}
}
