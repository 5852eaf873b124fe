other language: 中文
comma: ", "
title seg: Segmenter report
title det: Detector report
title cls: Classifier report
run: Run
bundle: Bundle
data: Data
n frames: "{frames} frames"
interval: 95% interval {low} to {high}
no interval: no interval
missed objects: Objects missed
missed frames: Frames given the wrong class
of labelled: of {objects} labelled
more advice: and {more} more
too few blocks: "{frames} frames are too few for intervals, which need {least}. Take every figure here as a rough one."
split train: These are the training frames. The model has seen them, so its scores on new footage will be lower.
split val: A model's own validation frames pick its checkpoint and settings, so they flatter it. Judge it on <code>--split test</code>, or on other footage with <code>--split all</code>.
split all: Every frame of the folder was scored. If the model was trained on any of them, the scores flatter it.
import notes: "Noted while the labels were read:"
unknown classes: The labels have classes that the model lacks. It cannot find those, and the scores leave them out.
method: >-
  Intervals are for 95%. Neighbouring frames look alike, so the frames are cut into blocks by file name ({blocks} here),
  and whole blocks are resampled {rounds} times. A score has no interval if its evidence lies in fewer than {least} blocks,
  or if no resampling moves it. An interval speaks for footage like this, and for no other camera or season.

miou: mIoU
map50: mAP50
map: mAP50-95
accuracy: Accuracy
dice: Dice
majority: Always naming the commonest class would score
iou: IoU
recall: Recall
precision: Precision
found: Found
class: Class
frames: Frames
objects: Objects
n missed: Missed
n wrong: Wrong
change: Change, in points

classes: Scores by class
about classes seg: >-
  An object is a connected region of a label that covers 0.02% of the frame or more. It is found when at least half of it
  gets its class. So a distant miner counts as much as a near one, which IoU does not show.
  Precision is the share of a class's predicted pixels that are right.
about classes det: >-
  An object is found when a box of its class reaches the threshold and overlaps it by an IoU of 0.5. Precision is the share
  of such boxes that are right. mAP50 covers all thresholds.
about classes cls: Recall is the share of a class's frames that were given that class. Precision is how often the model is right when it names the class.
not labelled: Not in these labels, so not judged.
reported anyway: The model reported it all the same.
counts as zero: That puts a 0 into the mean.
at threshold: threshold {threshold}
chosen thresholds: A run has no thresholds yet, so the best for these frames were taken. A bundle keeps those of its export.

missed: Missed objects
about missed: The largest objects that were missed, class by class. To ask why, give <code>paddlemine explain</code> the frame, <code>--class</code>, and the four numbers as <code>--box</code>.
none missed: No labelled object was missed.
no objects: These frames have no labelled objects.

confusion: Confusion
corner: label ↓ model →
about confusion pixels: Each row shows what a class's pixels were taken for. A dot is less than 0.1%.
about confusion objects: Each row shows what a class's objects were taken for. A box that fits its object badly counts as a miss and as a false box.
about confusion frames: Each row shows what a class's frames were taken for.
missed column: missed
nothing row: false box
matrix cut: The {classes} classes with the fewest errors are left out.

curves: Precision and recall
about curves: What finding more would cost in false alarms. The top right corner is perfect, and the dot is where the model works.
curves of pixels: The curves are drawn from a grid of each frame's pixels, and the dot from all of them.
curve axes: recall → precision ↑
no curve: Too little was predicted or labelled for a curve.

worst: Worst frames
about worst seg: The frames that cost most mIoU, taken from different stretches of the footage.
about worst det: The frames with most misses and false boxes, taken from different stretches of the footage.
about worst cls: The wrong answers given with most confidence, taken from different stretches of the footage.
check labels: Check the labels too, since a wrong label often ends up here. Click a pair to enlarge it.
no worst: No frame has an error.
label: Label
answer: Model
missed list: "Missed:"

conditions: Light, blur and size
about conditions: A row's score covers the classes in its frames. Rows may differ by scene as well, so look at their pictures.
brightness: Brightness
about brightness: The frame's mean grey level, from 0 for black to 255.
sharpness: Sharpness
about sharpness: Fine detail against contrast. Blur and dust lower it, and so does a plain scene.
one band: These frames are too few or too much alike to compare.
size: Object size
about size: The side of a square of the object's area, at the network's input of {size}.
side: Pixels
no sizes: A classifier judges whole frames, so it has no objects to size.

stress: Under stress
needs stress: Add <code>--stress</code> to score these frames under darkness, dust, glare, motion blur, a dirty lens and heavy compression.
about stress: The same frames under each effect. The effects are simulated, so they show where the model is fragile, and not what it will score underground.
effect: Effect
most lost: Share found, where it falls most
invented: "Reported, but in no label: {names}"
clean: Clean
trainable: Effects that training can use, on average
held_out: Effects held out of training, on average
darkness: Darkness
dust: Dust
glare: Glare
motion_blur: Motion blur
dirty_lens: Dirty lens
compression: Compression

training: Training
about training: The best checkpoint is that of step {step}. If the score still rises at the end, train for longer. If it falls while the loss falls too, label more.
other weights: These curves are the run's, and say nothing of the file given with <code>--weights</code>.
loss: Loss
validation: Validation {metric}
step: step
no loss: The run's VisualDL logs are gone, or too short for a curve.
no checkpoints: This run has no checkpoints, so it has no curves.
needs run: Training curves need a run, and this is a bundle. On the machine that trained it, use <code>paddlemine eval RUN --report FILE.html</code>.

precisions: Cost of INT8 and 16 bits
about precisions: What each numeric precision cost at export, on the {frames} validation frames used then. <code>paddlemine bench BUNDLE</code> shows what each gains in speed.
format: Numeric precision
verdict: At export
used here: used for this report
admitted: Admitted
refused: "Not admitted:"
needs bundle: What each numeric precision costs needs a bundle, and this is a run. Export it, then use <code>paddlemine eval BUNDLE --data SRC --report FILE.html</code>.

next: What to label next
about next: Missed objects come first. The report cannot know which of your classes bear on safety. Begin with those.
how to label: <code>paddlemine predict BUNDLE FOLDER --out DIR --labelme</code> drafts labels for you to correct. Use new footage. Once trained on, these frames can no longer judge the model.
unsure: needs more frames to confirm
do nothing: No weakness stands out
why nothing: No class, brightness, blur or size falls behind on these frames. Label what they lack, such as other cameras, shifts and seasons, and judge the model again.
still missed: The model still missed {missed} of {objects}. Look at those above, and decide whether that is safe.
do unlearnt: Check the model before you label more
why unlearnt: It does hardly better than guessing here. Score its run with <code>--split train</code>. If that is low too, train for longer or from pretrained weights. If not, label frames like these.
most misses: Of the {missed} misses, {misses} are among these.
do missed: Label more of “{name}”
why missed: The model missed {missed} of {objects}, and found {found}.
false as well: Only {precision} of what it calls “{name}” is right, so label look-alikes too.
rare: The class is in only {frames} of these {total} frames, so look for footage that has it.
taken for: It is most often mistaken for “{other}”.
do missed too: Then label more of {names}
why missed too: The model misses more than a tenth of each.
do false: Label scenes that look like “{name}” and are not
why false: Only {precision} of what the model calls “{name}” is right. The worst frames show what misleads it.
do false too: Then label look-alikes of {names}
why false too: More than a fifth of what the model reports of each is wrong.
do unfounded: Label scenes that look like {names} and are not
why unfounded: These labels have none, and the model reported some. Check in the worst frames that the labels did not leave them out.
do weak: Label more of “{name}”, with careful outlines
why weak: It is seldom missed, but its {metric} is only {score}.
do weak too: Then outline more of {names}
why weak too: They are seldom missed, but score under 70%.
do small: Label small and distant objects
why small: Of the {objects} objects under {side} pixels at the network's input, {score} were found, against {rest} of the larger ones. Training with a larger <code>--size</code> may help too.
do dark: Label dark frames
why dark: On the {frames} frames of brightness {low} to {high}, the {metric} of “{name}” is {score}, against {rest} on the others.
do bright: Label bright frames
why bright: On the {frames} frames of brightness {low} to {high}, the {metric} of “{name}” is {score}, against {rest} on the others.
do blurred: Label blurred frames
why blurred: On the {frames} frames of sharpness {low} to {high}, the {metric} of “{name}” is {score}, against {rest} on the others. Check the lens and its focus too.
do stress: "Label real frames with: {effects}"
why stress: When simulated, the worst of them ({effect}) takes {metric} from {rest} to {score}.
hardest hit: The share of “{name}” found falls from {before} to {after} ({cause}).
do absent: Label frames that show {names}
why absent: These frames have none, so nothing is known of how well the model finds them.
do specks: Label closer views of {names}
why specks: Each is labelled only in regions under 0.02% of the frame, which are not counted as found or missed. Read its IoU.
do scarce: Label more of {names}, to judge the model by
why scarce: Each occurs fewer than {least} times here, which is too few to trust its score.
do few frames: Label more frames to judge by
why few frames: "{frames} frames give no interval. Aim for 100, from different times and cameras."
do wide: Label more frames to judge by
why wide: "{metric} may lie anywhere from {low} to {high}. Four times the frames would about halve that range."
