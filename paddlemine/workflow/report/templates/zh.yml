other language: English
comma: 、
title seg: 分割模型评估报告
title det: 检测模型评估报告
title cls: 分类模型评估报告
run: 训练目录
bundle: 模型包
data: 数据
n frames: "{frames} 帧"
interval: 95% 置信区间 {low} 至 {high}
no interval: 无区间
missed objects: 漏检的目标
missed frames: 分错的帧
of labelled: 共标注 {objects} 个
more advice: 另有 {more} 条建议
too few blocks: 只有 {frames} 帧，给不出置信区间（至少需要 {least} 帧）。本页所有数字都只能作粗略参考。
split train: 这些是训练集的帧。模型见过它们，在新画面上的得分会更低。
split val: 模型自己的验证集参与了检查点和参数的选择，得分会偏高。请用 <code>--split test</code> 来评判，或用其他录像并加上 <code>--split all</code>。
split all: 文件夹中的所有帧都参与了评分。如果其中有训练用过的帧，得分会偏高。
import notes: 读取标注时的提示：
unknown classes: 标注中有模型没有的类别。模型无法发现它们，得分也未计入它们。
method: >-
  区间的置信水平为 95%。相邻帧彼此相似，因此按文件名把各帧分成若干段（本次 {blocks} 段），整段重采样 {rounds} 次。证据分布少于
  {least} 段，或重采样后毫无变化的得分，不给出区间。区间只适用于同类画面，不代表其他摄像头或季节。

miou: mIoU
map50: mAP50
map: mAP50-95
accuracy: 准确率
dice: Dice
majority: 总是回答最常见的类别可得
iou: IoU
recall: 召回率
precision: 精确率
found: 检出率
class: 类别
frames: 帧数
objects: 目标数
n missed: 漏检
n wrong: 分错
change: 变化（百分点）

classes: 各类别得分
about classes seg: 标注中占画面 0.02% 以上的一个连通区域算一个目标，至少一半被判为正确类别即为检出。因此远处的人员与近处的同样重要，这是 IoU 反映不出的。精确率是判为该类的像素中正确的比例。
about classes det: 同类检测框达到阈值，且与目标的 IoU 不低于 0.5，即为检出。精确率是达到阈值的框中正确的比例。mAP50 综合了所有阈值。
about classes cls: 召回率是某类的帧中被判为该类的比例。精确率是判为某类的帧中确属该类的比例。
not labelled: 这些标注中没有该类，无法评判。
reported anyway: 模型却报出了该类。
counts as zero: 它以 0 分计入平均值。
at threshold: 阈值 {threshold}
chosen thresholds: 训练目录尚无阈值，这里取的是对这些帧最优的阈值。模型包则沿用导出时的阈值。

missed: 漏检目标
about missed: 各类别中面积最大的漏检目标。要查原因，可把该帧和 <code>--class</code> 交给 <code>paddlemine explain</code>，并把四个数字填入 <code>--box</code>。
none missed: 标注的目标全部检出。
no objects: 这些帧中没有标注的目标。

confusion: 混淆矩阵
corner: 标注 ↓ 模型 →
about confusion pixels: 每一行表示该类的像素被判成了什么。圆点表示不足 0.1%。
about confusion objects: 每一行表示该类的目标被判成了什么。位置偏差过大的框，同时计为一次漏检和一次误检。
about confusion frames: 每一行表示该类的帧被判成了什么。
missed column: 漏检
nothing row: 误检
matrix cut: 错误最少的 {classes} 个类别未列出。

curves: 精确率与召回率
about curves: 多检出一些，要付出多少误报的代价。右上角最理想，圆点是模型当前的工作点。
curves of pixels: 曲线按网格抽取像素绘制，圆点按全部像素计算。
curve axes: 召回率 → 精确率 ↑
no curve: 预测或标注太少，画不出曲线。

worst: 最差的帧
about worst seg: 使 mIoU 损失最多的帧，取自录像的不同片段。
about worst det: 漏检和误检最多的帧，取自录像的不同片段。
about worst cls: 置信度最高的错误判断，取自录像的不同片段。
check labels: 也请核对标注，标错的帧常会出现在这里。点击图片可放大。
no worst: 没有出错的帧。
label: 标注
answer: 模型
missed list: 漏检：

conditions: 亮度、模糊与大小
about conditions: 每行的得分只涵盖该行各帧中出现的类别。各行的场景也可能不同，请结合图片判断。
brightness: 亮度
about brightness: 画面的平均灰度，0 为全黑，255 为全白。
sharpness: 清晰度
about sharpness: 细节相对于对比度的多少。模糊和粉尘会使它降低，单调的场景也会。
one band: 这些帧太少或太相似，无法比较。
size: 目标大小
about size: 与目标等面积的正方形的边长，按网络输入尺寸 {size} 计。
side: 像素
no sizes: 分类模型判断的是整帧，没有目标大小可言。

stress: 恶劣条件
needs stress: 加上 <code>--stress</code>，可评估这些帧在黑暗、粉尘、眩光、运动模糊、镜头脏污和重度压缩下的得分。
about stress: 同一批帧在各种干扰下的得分。干扰是模拟的，只说明模型的薄弱之处，不代表井下的实际得分。
effect: 干扰
most lost: 检出率下降最多的类别
invented: 标注中没有，却被报出：{names}
clean: 无干扰
trainable: 训练中可用的干扰（平均）
held_out: 不用于训练的干扰（平均）
darkness: 黑暗
dust: 粉尘
glare: 眩光
motion_blur: 运动模糊
dirty_lens: 镜头脏污
compression: 重度压缩

training: 训练过程
about training: 最佳检查点在第 {step} 步。若得分到最后仍在上升，请延长训练；若损失下降而得分也下降，请增加标注。
other weights: 这些曲线属于该训练目录，与 <code>--weights</code> 指定的文件无关。
loss: 损失
validation: 验证集 {metric}
step: 步数
no loss: 该训练目录的 VisualDL 日志已丢失，或太短而画不出曲线。
no checkpoints: 该训练目录没有检查点，因此没有曲线。
needs run: 训练曲线需要训练目录，而这是模型包。请在训练用的机器上运行 <code>paddlemine eval RUN --report FILE.html</code>。

precisions: 量化与半精度的代价
about precisions: 导出时在 {frames} 帧验证集上测得的各数值精度的代价。各自的速度可用 <code>paddlemine bench BUNDLE</code> 查看。
format: 数值精度
verdict: 导出时的结论
used here: 本报告所用
admitted: 采用
refused: 未采用：
needs bundle: 各数值精度的代价需要模型包，而这是训练目录。请先导出，再运行 <code>paddlemine eval BUNDLE --data SRC --report FILE.html</code>。

next: 下一步标注什么
about next: 漏检排在最前。报告无从知道哪些类别关系到安全，请优先处理那些类别。
how to label: <code>paddlemine predict BUNDLE FOLDER --out DIR --labelme</code> 可生成标注草稿供你修改。请使用新的画面；若把这些帧拿去训练，它们就不能再用来评判模型。
unsure: 需更多帧确认
do nothing: 未发现明显弱点
why nothing: 在这些帧上，没有哪个类别、亮度、模糊程度或目标大小明显落后。请标注它们未覆盖的画面，如其他摄像头、班次和季节，再评估一次。
still missed: 模型在 {objects} 个中仍漏掉了 {missed} 个。请查看上方的图片，判断这是否安全。
do unlearnt: 先检查模型，再增加标注
why unlearnt: 模型在这些帧上几乎不比乱猜好。请用 <code>--split train</code> 评估它的训练目录。若得分同样低，请延长训练或使用预训练权重；否则请标注与这些帧类似的画面。
most misses: "{missed} 个漏检中有 {misses} 个属于这种情况。"
do missed: 多标注“{name}”
why missed: "{objects} 个中漏掉 {missed} 个，检出率为 {found}。"
false as well: 判为“{name}”的结果中只有 {precision} 是对的，请同时标注与它相似的场景。
rare: 这 {total} 帧中只有 {frames} 帧含有该类，请专门寻找含有它的录像。
taken for: 它最常被误判为“{other}”。
do missed too: 其次多标注{names}
why missed too: 这些类别的漏检都超过一成。
do false: 标注像“{name}”但并不是的场景
why false: 模型判为“{name}”的结果中只有 {precision} 是对的。从最差的帧可以看出它被什么误导。
do false too: 其次标注容易误判为{names}的场景
why false too: 这些类别的误报都超过两成。
do unfounded: 标注像{names}但并不是的场景
why unfounded: 这些标注中一个也没有，模型却报了出来。请在最差的帧中核对是否漏标。
do weak: 多标注“{name}”，并仔细勾画轮廓
why weak: 该类很少漏检，但 {metric} 只有 {score}。
do weak too: 其次仔细勾画{names}
why weak too: 这些类别很少漏检，但得分低于 70%。
do small: 标注小目标和远处目标
why small: 在网络输入中小于 {side} 像素的 {objects} 个目标，检出率为 {score}，而更大的目标为 {rest}。用更大的 <code>--size</code> 训练也可能有帮助。
do dark: 标注偏暗的画面
why dark: 在亮度为 {low} 至 {high} 的 {frames} 帧上，“{name}”的 {metric} 为 {score}，其余帧上为 {rest}。
do bright: 标注偏亮的画面
why bright: 在亮度为 {low} 至 {high} 的 {frames} 帧上，“{name}”的 {metric} 为 {score}，其余帧上为 {rest}。
do blurred: 标注模糊的画面
why blurred: 在清晰度为 {low} 至 {high} 的 {frames} 帧上，“{name}”的 {metric} 为 {score}，其余帧上为 {rest}。也请检查镜头和对焦。
do stress: 标注含有这些干扰的真实画面：{effects}
why stress: 模拟中影响最大的是{effect}，{metric} 从 {rest} 变为 {score}。
hardest hit: 在{cause}下，“{name}”的检出率从 {before} 降到 {after}。
do absent: 标注含有{names}的画面
why absent: 这些帧中一个也没有，无从知道模型能否发现它们。
do specks: 标注{names}的近景
why specks: 这些类别的标注区域都不足画面的 0.02%，不计入检出或漏检。请看它们的 IoU。
do scarce: 多标注含有{names}的画面用于评估
why scarce: 这些类别各自出现不足 {least} 次，得分不可靠。
do few frames: 多标注一些帧用于评估
why few frames: 只有 {frames} 帧，给不出置信区间。建议达到 100 帧，且来自不同时段和摄像头。
do wide: 多标注一些帧用于评估
why wide: "{metric} 可能在 {low} 至 {high} 之间。帧数增至四倍，这个范围约可缩小一半。"
