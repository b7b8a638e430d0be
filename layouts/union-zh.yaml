# 为已印好的选票手写的版式。
# 长度单位为毫米，从页面左上角量起。矩形写作 [x, y, 宽, 高]。
id: zhidaihui-2027
title: 第六届职工代表大会选票

pages:
  - size: [297, 210]
    reference_marks:            # 实心定位块；只印在一角，即可分辨上下
      - [15, 15, 7, 7]
    ignore:                     # 盖章处
      - [235, 10, 45, 40]

contests:
  - id: 委员
    title: 工会委员会委员
    seats: 13
    marks: {circle: 赞成, cross: 反对}   # 画圈赞成，画叉反对
    approves: 赞成
    unmarked: 弃权
    threshold: {more_than: 1/2, of: cast}   # 赞成票须超过收回选票的一半
    options:
      - cell: [50, 60, 24, 15]   # 简写：第一格、步长、姓名
        step: [24, 0]
        names: [丁一鸣, 马骁, 王淑芬, 邓丽娟, 刘堃, 孙玥, 李国栋, 何思远]
      - cell: [50, 125, 24, 15]
        step: [24, 0]
        names: [陈嘉怡, 欧阳明珠, 罗镕, 赵喆, 徐海燕, 黄志强, 曾庆林]
